#pragma once

#include "apply/offenders.hpp"
#include "databases/database.hpp"
#include "delivery/link.hpp"
#include "messages/survey.hpp"

namespace packmule {

/// Runs those of a parent's scripts that this database has not met, as the last work of a transaction. One
/// that fails is an offender. Returns a warning for each that was passed over.
std::vector<Error> run_scripts(Transaction& transaction, const Link& parent,
                               const std::vector<Script>& scripts, const Offenders& left_out,
                               Offenders& found);

}  // namespace packmule
