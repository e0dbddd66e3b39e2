#include "transports/curl/session.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <new>
#include <utility>

#include "transports/curl/failure.hpp"

namespace packmule::remote {
namespace fs = std::filesystem;
namespace {

constexpr int poll_milliseconds = 100;

/// Some TLS libraries write to a closed socket in a way that raises SIGPIPE. libcurl's own cure swaps the
/// handler of the whole process, which is not safe among threads.
class SigpipeShield {
 public:
  SigpipeShield() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  SigpipeShield(const SigpipeShield&) = delete;
  SigpipeShield& operator=(const SigpipeShield&) = delete;
  ~SigpipeShield() {
    const timespec at_once{};
    ::sigtimedwait(&pipe_, nullptr, &at_once);
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t before_{};
};

CURL* new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw std::bad_alloc();
  return handle;
}

size_t ignore_bytes(char*, size_t, size_t size, void*) { return size; }

fs::path ssh_folder() {
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/") / ".ssh";
}

fs::path usual_ssh_key() {
  std::error_code absent;
  for (const char* name : {"id_ed25519", "id_ecdsa"}) {
    if (fs::exists(ssh_folder() / name, absent)) return ssh_folder() / name;
  }
  return ssh_folder() / "id_rsa";
}

}  // namespace

CurlList make_list(const std::vector<std::string>& lines) {
  CurlList list(nullptr, curl_slist_free_all);
  for (const auto& line : lines) {
    curl_slist* head = curl_slist_append(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!list) list.reset(head);
  }
  return list;
}

size_t read_from_bytes(char* buffer, size_t size, size_t count, void* rest) {
  auto& bytes = *static_cast<Bytes*>(rest);
  const size_t copied = bytes.copy(buffer, size * count);
  bytes.remove_prefix(copied);
  return copied;
}

Session::Session(Url url, CarrierSettings settings) : url_(std::move(url)), settings_(std::move(settings)) {}

Session::~Session() {
  const SigpipeShield shield;
  shut_sockets(SHUT_RD);  // libcurl still says goodbye, but cannot wait for a dead server's answer.
  if (driver_) curl_multi_remove_handle(driver_.get(), handle());
  handle_.reset();
  driver_.reset();
}

void Session::prepare(const std::string& path) {
  if (!handle_) handle_.reset(new_handle());
  if (!driver_) driver_.reset(curl_multi_init());
  if (!driver_) throw std::bad_alloc();
  curl_multi_remove_handle(driver_.get(), handle());
  curl_easy_reset(handle());
  path_ = path;
  set_address();
  set_security();
  set_callbacks();
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(settings_.timeout.count()));
  set(CURLOPT_TCP_KEEPALIVE, 1L);  // A router may forget FTP's control connection during a long transfer.
  set(CURLOPT_BUFFERSIZE, buffer_size);
  set(CURLOPT_UPLOAD_BUFFERSIZE, buffer_size);
}

void Session::set_address() {
  const auto scheme = tls_by_command_ ? "ftp" : url_.scheme();
  set(CURLOPT_URL, (scheme + url_.server().substr(url_.scheme().size()) + path_).c_str());
  set(CURLOPT_PROTOCOLS_STR, scheme.c_str());
  set(CURLOPT_PROXY, "");
}

void Session::set_security() {
  set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
  if (!settings_.netrc.empty()) set(CURLOPT_NETRC_FILE, settings_.netrc.c_str());
  if (url_.scheme() == "sftp") return set_ssh_files();

  if (!settings_.ca_file.empty()) set(CURLOPT_CAINFO, settings_.ca_file.c_str());
  const bool optional = url_.is_loopback() && !url_.starts_with_tls();
  if (!url_.tls_is_off()) set(CURLOPT_USE_SSL, optional ? long{CURLUSESSL_TRY} : long{CURLUSESSL_ALL});
  // Over TLS 1.3 an FTP upload can lose its end, when the connection closes with session tickets unread.
  const long newest = url_.scheme().starts_with("ftp") ? long{CURL_SSLVERSION_MAX_TLSv1_2} : 0;
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2} | newest);
}

void Session::set_ssh_files() {
  if (settings_.known_hosts.empty()) settings_.known_hosts = ssh_folder() / "known_hosts";
  if (settings_.ssh_key.empty()) settings_.ssh_key = usual_ssh_key();
  set(CURLOPT_SSH_KNOWNHOSTS, settings_.known_hosts.c_str());  // Without it libcurl trusts any host.
  set(CURLOPT_SSH_PRIVATE_KEYFILE, settings_.ssh_key.c_str());
}

void Session::set_callbacks() {
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_WRITEFUNCTION, ignore_bytes);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, on_progress);
  set(CURLOPT_HEADERFUNCTION, on_reply);
  set(CURLOPT_SOCKOPTFUNCTION, on_open);
  set(CURLOPT_CLOSESOCKETFUNCTION, on_close);
  for (const auto option :
       {CURLOPT_XFERINFODATA, CURLOPT_HEADERDATA, CURLOPT_SOCKOPTDATA, CURLOPT_CLOSESOCKETDATA}) {
    set(option, this);
  }
}

// libcurl does not always wake itself to open FTP's data connection, and curl_easy_perform then sleeps for a
// second a file. So we look again soon after anything has happened, and less often as the quiet lasts.
CURLcode Session::drive() {
  if (curl_multi_add_handle(driver_.get(), handle()) != CURLM_OK) return CURLE_FAILED_INIT;
  for (int running = 0, pause = 0; curl_multi_perform(driver_.get(), &running) == CURLM_OK;) {
    int count = 0;
    if (const CURLMsg* done = curl_multi_info_read(driver_.get(), &count)) return done->data.result;
    if (curl_multi_poll(driver_.get(), nullptr, 0, pause, &count) != CURLM_OK) break;
    pause = count > 0 ? 0 : std::min(2 * pause + 1, poll_milliseconds);
  }
  return CURLE_OUT_OF_MEMORY;
}

CURLcode Session::run() {
  reply_.clear();
  last_sign_of_life_ = Steady::now();
  if (stopped()) return CURLE_ABORTED_BY_CALLBACK;
  const SigpipeShield shield;
  const CURLcode code = drive();
  return code != CURLE_OK && out_of_patience() ? CURLE_ABORTED_BY_CALLBACK : code;
}

CURLcode Session::attempt() {
  const CURLcode code = run();
  if (code != CURLE_SSL_CONNECT_ERROR || url_.scheme() != "ftps" || tls_by_command_ || !reply_.empty())
    return code;
  // People say FTPS for both ways of starting TLS. The other one is verified just the same.
  tls_by_command_ = true;
  curl_multi_remove_handle(driver_.get(), handle());
  set_address();
  const CURLcode second = run();
  tls_by_command_ = !reply_.empty();
  return second;
}

void Session::perform() {
  if (const CURLcode code = attempt(); code != CURLE_OK) throw failure(code);
}

Error Session::failure(CURLcode code) const {
  return explain({code, detail_[0] != '\0' ? detail_.data() : curl_easy_strerror(code), reply_}, url_,
                 settings_);
}

int Session::reply_code() const { return number_of_reply(reply_); }

void Session::write(Bytes bytes) {
  const SigpipeShield shield;
  while (!bytes.empty()) {
    size_t sent = 0;
    last_sign_of_life_ = Steady::now();
    const CURLcode code = curl_easy_send(handle(), bytes.data(), bytes.size(), &sent);
    if (code != CURLE_OK && code != CURLE_AGAIN) throw failure(CURLE_SEND_ERROR);
    if (code == CURLE_AGAIN) await(POLLOUT);
    bytes.remove_prefix(sent);
  }
}

size_t Session::read(char* buffer, size_t size) {
  if (stopped()) throw failure(CURLE_ABORTED_BY_CALLBACK);
  const SigpipeShield shield;
  for (size_t received = 0;; await(POLLIN)) {
    last_sign_of_life_ = Steady::now();
    const CURLcode code = curl_easy_recv(handle(), buffer, size, &received);
    if (code == CURLE_OK && received > 0) return received;
    if (code != CURLE_AGAIN) throw failure(CURLE_RECV_ERROR);
  }
}

void Session::await(short event) {
  pollfd watched{.fd = CURL_SOCKET_BAD, .events = event};
  curl_easy_getinfo(handle(), CURLINFO_ACTIVESOCKET, &watched.fd);
  while (::poll(&watched, 1, poll_milliseconds) <= 0) {
    if (out_of_patience()) throw failure(CURLE_ABORTED_BY_CALLBACK);
  }
}

void Session::shut_sockets(int how) const {
  for (const curl_socket_t socket : sockets_) ::shutdown(socket, how);
}

int Session::on_progress(void* self, curl_off_t, curl_off_t received, curl_off_t, curl_off_t sent) {
  auto& session = *static_cast<Session*>(self);
  if (std::exchange(session.moved_, received + sent) != received + sent)
    session.last_sign_of_life_ = Steady::now();
  if (!session.out_of_patience()) return 0;
  session.shut_sockets(SHUT_RDWR);  // Or libcurl would wait again, to end the transfer politely.
  return 1;
}

size_t Session::on_reply(char* line, size_t, size_t size, void* self) {
  auto& session = *static_cast<Session*>(self);
  session.last_sign_of_life_ = Steady::now();
  // The answer to QUIT comes after the one that tells what went wrong.
  if (!Bytes(line, size).starts_with("221")) session.reply_.assign(line, size);
  return size;
}

int Session::on_open(void* self, curl_socket_t socket, curlsocktype) {
  static_cast<Session*>(self)->sockets_.insert(socket);
  ::fcntl(socket, F_SETFD, FD_CLOEXEC);
  // On a slow line, a long queue in the kernel would drain unseen and look like a stall.
  const int most_unsent = 32 * 1024;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent, sizeof most_unsent);
  return CURL_SOCKOPT_OK;
}

int Session::on_close(void* self, curl_socket_t socket) {
  static_cast<Session*>(self)->sockets_.erase(socket);
  return ::close(socket);
}

}  // namespace packmule::remote
