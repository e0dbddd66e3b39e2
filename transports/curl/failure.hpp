// Turns what libcurl and servers say into errors that name the cause and the next step.
#pragma once

#include <curl/curl.h>

#include <string>

#include "transports/carrier_settings.hpp"
#include "transports/curl/url.hpp"

namespace packmule::remote {

struct Failure {
  CURLcode code;
  std::string detail;  ///< libcurl's words.
  std::string reply;   ///< The server's last line, if any.
};

Error explain(const Failure& failure, const Url& url, const CarrierSettings& settings);

/// The error for a server that said no to `action`. Its reply tells whether that will pass.
Error refusal(const Url& url, std::string_view action, std::string_view reply);

/// A server's words, made safe for a terminal.
std::string printable(std::string_view words);

/// The number that starts a reply in FTP and SMTP, or zero.
int number_of_reply(std::string_view reply);

}  // namespace packmule::remote
