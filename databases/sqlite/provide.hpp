#pragma once

#include "databases/sqlite/capture.hpp"

namespace packmule::sqlite {

/// As `Transaction::provide`. Adds the statements that should wait until the rows are in to `after_rows`.
Table provide_table(Connection& connection, Capture& capture, const TableDefinition& definition,
                    const std::optional<Provided>& earlier, const Provision& provision,
                    std::vector<BuildStep>& after_rows);

}  // namespace packmule::sqlite
