#include "model/moment.hpp"

#include <algorithm>
#include <chrono>

namespace packmule {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool is_sound() const { return is_sound_ && at_end(); }

  bool skip(std::string_view any_of) {
    const bool found = !at_end() && any_of.contains(rest_[0]);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string_view digits(size_t most) {
    const auto found = rest_.substr(0, std::min(rest_.find_first_not_of("0123456789"), most));
    rest_.remove_prefix(found.size());
    return found;
  }

  int number(size_t width, int most) {
    const auto found = digits(width);
    int value = 0;
    for (const char digit : found) value = value * 10 + (digit - '0');
    require(found.size() == width && value <= most);
    return value;
  }

  void require(bool condition) { is_sound_ = is_sound_ && condition; }

 private:
  std::string_view rest_;
  bool is_sound_ = true;
};

void read_date(Cursor& in, Moment& moment) {
  using namespace std::chrono;
  const year its_year(in.number(4, 9999));
  in.require(in.skip("-"));
  const month its_month(static_cast<unsigned>(in.number(2, 12)));
  in.require(in.skip("-"));
  const auto date = its_year / its_month / in.number(2, 31);
  in.require(date.ok());
  if (date.ok()) moment.seconds = sys_seconds(sys_days(date)).time_since_epoch().count();
}

void read_time(Cursor& in, Moment& moment) {
  moment.seconds += in.number(2, 24) * 3600;
  in.require(in.skip(":"));
  moment.seconds += in.number(2, 59) * 60;
  if (in.skip(":")) moment.seconds += in.number(2, 59);
  if (!in.skip(".")) return;
  const auto fraction = in.digits(std::string_view::npos);
  moment.fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
}

void read_zone(Cursor& in, Moment& moment) {
  in.skip(" ");
  if (in.skip("Zz")) return;
  const int sign = in.skip("-") ? -1 : 1;
  in.require(sign < 0 || in.skip("+"));
  moment.seconds -= sign * in.number(2, 23) * 3600;
  if (in.skip(":") || !in.at_end()) moment.seconds -= sign * in.number(2, 59) * 60;
}

}  // namespace

std::optional<Moment> Moment::parse(std::string_view text) {
  Cursor in(text);
  Moment moment{.has_date = text.size() > 4 && text[4] == '-'};
  if (moment.has_date) read_date(in, moment);
  moment.has_time = !moment.has_date || in.skip("Tt ");
  if (moment.has_time) read_time(in, moment);
  moment.has_zone = moment.has_time && !in.at_end();
  if (moment.has_zone) read_zone(in, moment);
  return in.is_sound() ? std::optional(moment) : std::nullopt;
}

}  // namespace packmule
