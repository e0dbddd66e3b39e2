#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace packmule {

/// What must happen before the work that failed can succeed.
enum class Remedy {
  try_later,     ///< The cause passes by itself: a busy database, a carrier out of reach.
  person,        ///< Somebody has to mend something.
  hold_link,     ///< A batch cannot be applied. Its link waits, and the others go on.
  put_aside,     ///< Bytes from outside are not what they claim to be.
  command_line,  ///< The command was typed wrongly.
};

/// The one family of exceptions. `what()` names the subject and the cause.
class Error : public std::runtime_error {
 public:
  Error(Remedy remedy, const std::string& cause, std::string advice = {})
      : std::runtime_error(cause), remedy_(remedy), advice_(std::move(advice)) {}

  Remedy remedy() const { return remedy_; }
  /// The state of the data and the next step, a line each.
  const std::string& advice() const { return advice_; }
  /// The same error, as the trouble of `subject`.
  Error about(std::string_view subject) const;

 private:
  Remedy remedy_;
  std::string advice_;
};

/// The error for a failed system call, from `errno`: "cannot ACTION: reason".
Error system_failure(std::string_view action);

/// Refuses bytes that do not follow their format.
[[noreturn]] void malformed(std::string_view what);

/// An assertion that stays on. Only our own bugs may trip it.
inline void ensure(bool condition, const char* expectation) {
  if (!condition) throw std::logic_error(expectation);
}

}  // namespace packmule
