#include "agent/cli/link_options.hpp"

#include "model/units.hpp"

namespace packmule::cli {

constexpr uint64_t smallest_mail = 5000;

Option via_option() {
  return {"via", "URL", "The carrier: a folder, ftp://, ftps://, sftp://, mailto: or zmq://; or 'none'"};
}

std::vector<Option> with_link_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {via_option(),
       {"max-message-size", "SIZE", "As the carrier counts it, from 1kB to 64MB (default 8MB)"},
       {"every", "DURATION", "Send no more often than this"},
       {"expect", "DURATION", "Unconfirmed for longer than this is overdue (default 30d)"},
       {"keep", "DURATION", "How long confirmed batches are kept (default 30d)"},
       {"group", "N", "At most N of a PostgreSQL site's transactions in a batch (default 0: no limit)"},
       {"on-error", "hold|skip", "What a batch that breaks a constraint does (default hold)"}});
  return options;
}

void apply_link_options(const Arguments& arguments, LinkSettings& settings) {
  if (const auto via = arguments.find("via"))
    settings.via = via == "none" ? std::nullopt : std::optional(CarrierUrl::parse(*via));
  if (const auto every = arguments.find("every")) settings.every = parse_duration(*every);
  if (const auto expect = arguments.find("expect")) settings.expect = parse_duration(*expect);
  if (const auto keep = arguments.find("keep")) settings.keep = parse_duration(*keep);
  if (const auto group = arguments.find("group"))
    settings.group = static_cast<uint32_t>(whole_number("--group", *group, 0, 1'000'000'000));
  if (const auto on_error = arguments.find("on-error")) {
    if (on_error != "hold" && on_error != "skip")
      throw Error(Remedy::command_line, fmt::format("--on-error cannot be '{}'", *on_error),
                  "It must be hold or skip.");
    settings.on_error = on_error == "skip" ? OnError::skip : OnError::hold;
  }
  if (const auto size = arguments.find("max-message-size")) {
    settings.max_message_size = parse_size(*size);
    if (settings.max_message_size < smallest_size_limit || settings.max_message_size > largest_message) {
      throw Error(Remedy::command_line, fmt::format("--max-message-size cannot be {}", *size),
                  "It must be from 1kB to 64MB.");
    }
  }
  if (settings.via && settings.via->kind() == CarrierKind::mail &&
      settings.max_message_size < smallest_mail) {
    throw Error(Remedy::command_line, "the link's size limit is too small for mail, whose headers count too",
                "Nothing was changed. Give a --max-message-size of 5kB or more.");
  }
}

Subscription subscription_from(const std::string& typed) {
  const size_t equals = typed.find('=');
  // As with any empty word, it is most often a variable that was not set.
  if (equals == typed.size() - 1) {
    throw Error(Remedy::command_line, fmt::format("the subscription {} has an empty value", typed),
                "Write it as PUB, or as PUB=VALUE.");
  }
  return {typed.substr(0, equals),
          equals == std::string::npos ? std::nullopt : std::optional(typed.substr(equals + 1))};
}

void warn_if_folder_is_missing(const Link& link, Report& report) {
  const auto& via = link.settings.via;
  std::error_code ignored;
  if (!via || via->kind() != CarrierKind::folder || std::filesystem::is_directory(via->text(), ignored))
    return;
  report.warning({Remedy::person, fmt::format("the folder {} is not there now", via->text()),
                  fmt::format("Messages wait until it is. To name another: packmule link {} --via FOLDER",
                              link.peer.text())});
}

}  // namespace packmule::cli
