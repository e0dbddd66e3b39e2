#include "transports/ftp/file_server.hpp"

#include <algorithm>
#include <sstream>

namespace packmule::remote {
namespace {

constexpr size_t longest_listing = size_t{64} << 20;
constexpr int file_unavailable = 550;

struct Download {
  std::string& bytes;
  size_t limit;
  CURL* handle;
};

/// Negative if the server gave none.
curl_off_t announced_size(CURL* handle) {
  curl_off_t size = -1;
  curl_easy_getinfo(handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
  return size;
}

size_t keep_bytes(char* piece, size_t, size_t size, void* target) {
  auto& [bytes, limit, handle] = *static_cast<Download*>(target);
  if (size > limit - bytes.size()) return 0;
  const curl_off_t announced = bytes.empty() ? announced_size(handle) : 0;
  if (announced > 0) bytes.reserve(std::min(static_cast<size_t>(announced), limit));
  bytes.append(piece, size);
  return size;
}

/// Anybody with the account chooses these names. Servers expand wildcards, and 0xff is Telnet's escape.
bool is_harmless(std::string_view name) {
  return !name.empty() && !name.starts_with(' ') && !name.starts_with('~') && name != "." && name != ".." &&
         name.find_first_of("\\\"*?[]{}\xff") == std::string_view::npos &&
         std::ranges::none_of(name, is_control_character);
}

std::vector<std::string> names_of(const std::string& listing) {
  std::vector<std::string> names;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.ends_with('/')) line.pop_back();
    line.erase(0, line.rfind('/') + 1);  // Some servers list whole paths.
    if (is_harmless(line)) names.push_back(line);
  }
  return names;
}

/// Whether the server answered, and said no.
bool is_refusal(CURLcode code) {
  return code == CURLE_REMOTE_FILE_NOT_FOUND || code == CURLE_REMOTE_ACCESS_DENIED ||
         code == CURLE_QUOTE_ERROR || code == CURLE_FTP_COULDNT_RETR_FILE || code == CURLE_SSH;
}

}  // namespace

FileServer::FileServer(const Url& url, const CarrierSettings& settings)
    : session_(url, settings), folder_(url.path()) {
  if (!folder_.ends_with('/')) folder_ += '/';
}

std::string FileServer::path_of(const std::string& box, const std::string& name) const {
  return folder_ + (box.empty() ? "" : box + "/") + name;
}

std::string FileServer::label(const std::string& box, const std::string& name) const {
  return session_.url().server() + path_of(box, name);
}

// FTP's commands run in the box. SFTP has no current folder, and starts a relative path at the home folder.
std::string FileServer::argument(const std::string& box, const std::string& name) const {
  if (!is_sftp()) return name;
  const auto path = path_of(box, name);
  std::string quoted = "\"";
  for (const char letter : path.substr(path.starts_with("/~/") ? 3 : 0)) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

FileServer::Commands FileServer::renaming(const std::string& box, const std::string& from,
                                          const std::string& to) const {
  if (is_sftp()) return {fmt::format("rename {} {}", argument(box, from), argument(box, to))};
  return {"RNFR " + from, "RNTO " + to};
}

std::string FileServer::removal(const std::string& box, const std::string& name) const {
  return (is_sftp() ? "rm " : "DELE ") + argument(box, name);
}

void FileServer::prepare(const std::string& box, const std::string& name) {
  session_.prepare(encode_path(path_of(box, name)));
  if (!is_sftp()) return;
  // The other site may use another account, so the server's umask alone decides.
  session_.set(CURLOPT_NEW_FILE_PERMS, 0666L);
  session_.set(CURLOPT_NEW_DIRECTORY_PERMS, 0777L);
}

CURLcode FileServer::download(std::string& bytes, size_t limit) {
  Download target{bytes, limit, session_.handle()};
  session_.set(CURLOPT_WRITEFUNCTION, keep_bytes);
  session_.set(CURLOPT_WRITEDATA, &target);
  return session_.attempt();
}

CURLcode FileServer::run(const std::string& box, const Commands& commands) {
  const auto list = make_list(commands);
  prepare(box);
  session_.set(CURLOPT_NOBODY, 1L);
  session_.set(CURLOPT_POSTQUOTE, list.get());
  return session_.attempt();
}

std::optional<std::vector<std::string>> FileServer::names_in(const std::string& box) {
  std::string listing;
  prepare(box);
  session_.set(CURLOPT_DIRLISTONLY, 1L);
  const CURLcode code = download(listing, longest_listing);
  if (code == CURLE_OK) return names_of(listing);
  if (is_sftp() && code == CURLE_REMOTE_FILE_NOT_FOUND) return std::nullopt;
  if (!is_refusal(code) || session_.reply_code() != file_unavailable) throw session_.failure(code);
  if (code == CURLE_REMOTE_ACCESS_DENIED) return std::nullopt;
  return std::vector<std::string>();  // Some servers let us into an empty folder, but refuse to list it.
}

bool FileServer::holds(const std::string& box, const std::string& name) {
  const auto names = names_in(box);
  return names && std::ranges::count(*names, name) > 0;
}

// Servers say the same of a file that is gone as of one that is forbidden, so only a listing can tell.
void FileServer::require_unless_gone(CURLcode code, const std::string& box, const std::string& name) {
  if (code == CURLE_OK) return;
  const Error error = session_.failure(code);
  if (!is_refusal(code)) throw Error(error);
  if (holds(box, name)) throw error.about(path_of(box, name));
}

void FileServer::make_box(const std::string& box) {
  const CURLcode code = run("", {(is_sftp() ? "mkdir " : "MKD ") + argument("", box)});
  if (code == CURLE_OK) return;
  const Error error = session_.failure(code);
  if (!is_refusal(code) || !holds("", box)) throw Error(error);  // Another site may have made it first.
}

std::optional<std::string> FileServer::read(const std::string& box, const std::string& name, size_t limit) {
  std::string bytes;
  prepare(box, name);
  // SFTP asks for several buffers ahead, whatever the limit.
  session_.set(CURLOPT_BUFFERSIZE,
               static_cast<long>(std::clamp<size_t>(limit, 16 << 10, Session::buffer_size)));
  session_.set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(std::min<size_t>(limit, INT64_MAX)));
  const CURLcode code = download(bytes, limit);
  if (code == CURLE_OK) return bytes;
  if (code == CURLE_FILESIZE_EXCEEDED || code == CURLE_WRITE_ERROR) {
    throw Error(Remedy::put_aside, fmt::format("it is larger than the limit of {} bytes", limit));
  }
  const Error error = session_.failure(code);
  if (!is_refusal(code)) throw Error(error);
  // A name with a line break is listed as two, and neither is a file. A forbidden file at least has a size.
  if (code == CURLE_REMOTE_FILE_NOT_FOUND && announced_size(session_.handle()) < 0) return std::nullopt;
  const auto as_box = box.empty() ? name : box + "/" + name;
  if (holds(box, name) && !names_in(as_box)) throw error.about(path_of(box, name));
  return std::nullopt;
}

void FileServer::write_then_rename(const std::string& box, const std::string& temporary,
                                   const std::string& name, Bytes bytes) {
  const auto commands = make_list(renaming(box, temporary, name));
  prepare(box, temporary);
  session_.set(CURLOPT_UPLOAD, 1L);
  session_.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(bytes.size()));
  session_.set(CURLOPT_READFUNCTION, read_from_bytes);
  session_.set(CURLOPT_READDATA, &bytes);
  session_.set(CURLOPT_POSTQUOTE, commands.get());
  CURLcode code = session_.attempt();
  if (code == CURLE_QUOTE_ERROR) code = replace(box, temporary, name);
  if (code != CURLE_OK) throw session_.failure(code);
}

// Many servers will not rename onto a name that is taken. A star lets a command fail.
CURLcode FileServer::replace(const std::string& box, const std::string& from, const std::string& to) {
  auto commands = renaming(box, from, to);
  commands.insert(commands.begin(), "*" + removal(box, to));
  return run(box, commands);
}

void FileServer::rename(const std::string& box, const std::string& from, const std::string& to) {
  CURLcode code = run(box, renaming(box, from, to));
  if (code == CURLE_QUOTE_ERROR) {
    if (!holds(box, from)) return;
    code = replace(box, from, to);
  }
  require_unless_gone(code, box, from);
}

void FileServer::remove(const std::string& box, const std::string& name) {
  require_unless_gone(run(box, {removal(box, name)}), box, name);
}

}  // namespace packmule::remote
