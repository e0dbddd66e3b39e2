#include <malloc.h>

#include <csignal>
#include <cstdlib>

#include "agent/cli/help.hpp"
#include "agent/cli/parser.hpp"
#include "agent/system.hpp"

namespace packmule::cli {
namespace {

std::filesystem::path site_folder(const Arguments& arguments) {
  const char* usual = std::getenv("PACKMULE_SITE");
  return arguments.find("site").value_or(usual != nullptr && *usual != '\0' ? usual : ".");
}

/// Messages and windows of rows come and go by the megabyte. By default each would be mapped afresh, and its
/// pages faulted in again.
void reuse_large_blocks() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

void dispatch(std::vector<std::string> words, Console& console) {
  const std::vector<Command> commands = {
      init_command(),        publish_command(),   invite_command(),      join_command(),
      run_command(),         exchange_command(),  status_command(),      check_command(),
      conflicts_command(),   skip_command(),      verify_command(),      migrate_command(),
      passthrough_command(), subscribe_command(), unsubscribe_command(), link_command(),
      retire_command(),      inspect_command(),   uninstall_command()};
  const auto name = take_command_name(words);
  const auto command = std::ranges::find(commands, name.value_or(""), &Command::name);
  if (name && command == commands.end())
    throw Error(Remedy::command_line, fmt::format("there is no command '{}'", *name), "See: packmule --help");

  const Arguments arguments = parse(name ? *command : Command{}, words);
  if (arguments.has("version")) return console.print("packmule " PACKMULE_VERSION);
  if (arguments.has("help")) return name ? print_help(*command, console) : print_overview(commands, console);
  if (!name) throw Error(Remedy::command_line, "no command was given", "See: packmule --help");
  const SystemClock clock;
  SystemRandom random;
  command->run({arguments, site_folder(arguments), console, {clock, random, console}});
}

}  // namespace
}  // namespace packmule::cli

int main(int count, char** words) {
  using namespace packmule;
  std::signal(SIGXFSZ, SIG_IGN);  // So that a limit on file size is an error like a full disk.
  cli::reuse_large_blocks();
  cli::Console console;
  try {
    cli::dispatch({words + 1, words + count}, console);
    console.finish();
  } catch (const Error& error) {
    console.failure(error);
  } catch (const std::filesystem::filesystem_error& error) {
    console.failure({Remedy::person,
                     fmt::format("cannot use {}: {}", error.path1().string(), error.code().message()),
                     "Check the path and its permissions, then run again."});
  } catch (const std::bad_alloc&) {
    console.failure({Remedy::try_later, "out of memory", "Nothing is lost. Free some, then run again."});
  } catch (const std::exception& error) {
    console.failure({Remedy::person, fmt::format("packmule has a bug: {}", error.what()),
                     "What it had not finished was rolled back. Please report this."});
  }
  return console.exit_code();
}
