// Each remote carrier has a lane, and each lane a thread, so one that is slow or dead delays no other. Lanes
// meet only in the store, and where they take turns at the database.
#pragma once

#include "agent/lanes/bell.hpp"
#include "agent/lanes/route.hpp"
#include "agent/work.hpp"
#include "delivery/plan.hpp"

namespace packmule {

/// A lane reports what its carrier does wrong, and throws none of it.
class Lane {
 public:
  virtual ~Lane() = default;

  /// Keeps going until its bell says stop.
  virtual void follow() = 0;
  /// Sends all that is unconfirmed again. A listener need not: each new call asks for what was lost.
  virtual void resend() {}

  Bell& bell() { return bell_; }

 protected:
  Lane(Site& site, Work& work) : site_(site), work_(work), settings_(site.carrier_settings()) {
    settings_.stop = &bell_.stopped();
  }

  Site& site_;
  Work& work_;
  Bell bell_;
  CarrierSettings settings_;
};

/// A lane that goes to its carrier, and so can also make a single pass.
class OutwardLane : public Lane {
 public:
  /// Collects, has the database's work done, and sends.
  virtual void pass(Occasion occasion) = 0;
  /// After a pass, sends what the other lanes' work has added since.
  virtual void send_news() = 0;
  void resend() final { pass(Occasion::resend); }

 protected:
  using Lane::Lane;
};

/// For routes that `lanes_of` put together.
std::unique_ptr<OutwardLane> make_lane(Site& site, Work& work, const std::vector<Route>& routes);

std::unique_ptr<OutwardLane> make_polling_lane(Site& site, Work& work, const std::vector<Route>& routes);
std::unique_ptr<OutwardLane> make_calling_lane(Site& site, Work& work, const Route& route);
/// Throws if it cannot listen.
std::unique_ptr<Lane> make_listening_lane(Site& site, Work& work, const CarrierUrl& url);

}  // namespace packmule
