#include "model/error.hpp"

#include <cerrno>
#include <system_error>

namespace packmule {

Error Error::about(std::string_view subject) const {
  return {remedy_, fmt::format("{}: {}", subject, what()), advice_};
}

Error system_failure(std::string_view action) {
  const int code = errno;
  const auto cause = fmt::format("cannot {}: {}", action, std::generic_category().message(code));
  switch (code) {
    case ENOSPC:
    case EFBIG:
    case EDQUOT: return {Remedy::try_later, cause, "Nothing is lost. Make room there, then run again."};
    case EIO:
    case ENODEV:
    case ESTALE: return {Remedy::try_later, cause, "Nothing is lost. Check the device, then run again."};
    default: return {Remedy::person, cause, "Check the path and its permissions, then run again."};
  }
}

void malformed(std::string_view what) { throw Error(Remedy::put_aside, fmt::format("malformed {}", what)); }

}  // namespace packmule
