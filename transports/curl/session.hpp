#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "transports/carrier_settings.hpp"
#include "transports/curl/url.hpp"

namespace packmule::remote {

using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;
CurlList make_list(const std::vector<std::string>& lines);

/// A libcurl read callback that takes from the front of the `Bytes` behind `rest`.
size_t read_from_bytes(char* buffer, size_t size, size_t count, void* rest);

/// A connection to one server, made on first use and kept. The rules for passwords, certificates, host keys
/// and time-outs are all here.
class Session {
 public:
  static constexpr long buffer_size = 512L * 1024;

  Session(Url url, CarrierSettings settings);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Url& url() const { return url_; }

  /// Starts a request for a path that is already encoded, and forgets the options of the one before.
  void prepare(const std::string& path);
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK)
      throw failure(code);
  }
  [[nodiscard]] CURLcode attempt();
  void perform();

  /// What a result of the last request means to the user.
  Error failure(CURLcode code) const;
  /// The number of the server's last reply, in FTP and SMTP.
  int reply_code() const;

  /// For a request made with CURLOPT_CONNECT_ONLY. They wait, and throw as `perform` does.
  void write(Bytes bytes);
  size_t read(char* buffer, size_t size);

  CURL* handle() const { return handle_.get(); }

 private:
  using Steady = std::chrono::steady_clock;

  void set_address();
  void set_security();
  void set_ssh_files();
  void set_callbacks();
  CURLcode run();
  CURLcode drive();
  bool stopped() const { return settings_.stop != nullptr && *settings_.stop; }
  bool out_of_patience() const {
    return stopped() || Steady::now() - last_sign_of_life_ >= settings_.timeout;
  }
  void await(short event);
  void shut_sockets(int how) const;

  static int on_progress(void* self, curl_off_t, curl_off_t received, curl_off_t, curl_off_t sent);
  static size_t on_reply(char* line, size_t, size_t size, void* self);
  static int on_open(void* self, curl_socket_t socket, curlsocktype);
  static int on_close(void* self, curl_socket_t socket);

  Url url_;
  CarrierSettings settings_;
  std::string path_;
  bool tls_by_command_ = false;  // This ftps:// server turned out to want AUTH TLS.
  Steady::time_point last_sign_of_life_;
  curl_off_t moved_ = 0;
  std::string reply_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::set<curl_socket_t> sockets_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> driver_{nullptr, curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{nullptr, curl_easy_cleanup};
};

}  // namespace packmule::remote
