#include "tests/support/server.hpp"

#include <algorithm>

namespace packmule::test {

void await_condition(const std::string& what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("gave up waiting until " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void Server::start() {
  give_to_unprivileged(home_.path());
  for (auto& program : programs_) {
    if (program.process) continue;
    await_condition("the ports are free", [&] { return std::ranges::none_of(program.ports, is_listening); });
    program.process.emplace(program.launch);
  }
  for (auto& program : programs_) {
    await_condition(program.launch.words[0] + " listens", [&] {
      if (program.process->running()) return std::ranges::all_of(program.ports, is_listening);
      const auto outcome = program.process->wait();
      throw std::runtime_error(fmt::format("{} ended with code {} (127 if it is not installed): {}{}",
                                           program.launch.words[0], outcome.code, outcome.out, outcome.err));
    });
  }
}

void Server::stop() {
  for (auto& program : programs_) {
    if (program.process) program.process->kill_with_descendants();
    program.process.reset();
  }
}

void Server::add_program(std::vector<std::string> words, std::vector<int> ports,
                         std::vector<std::string> environment) {
  auto& program = programs_.emplace_back();
  program.launch = {std::move(words), home_.path(), std::move(environment), /*unprivileged=*/true};
  program.ports = std::move(ports);
}

void Server::run_tool(const std::vector<std::string>& words) {
  const auto outcome = run({.words = words});
  if (outcome.code != 0) throw std::runtime_error(fmt::format("{} failed: {}", words[0], outcome.err));
}

void Server::make_certificate() {
  settings_.ca_file = home_ / "cert.pem";
  // RSA, because vsftpd fails every TLS 1.2 handshake with a key of another kind.
  run_tool({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj",
            "/CN=test server", "-addext", fmt::format("subjectAltName=IP:{},IP:{}", server_host, relay_host),
            "-keyout", home_ / "key.pem", "-out", settings_.ca_file});
}

void Server::make_netrc(const std::vector<std::string>& logins) {
  for (const auto& login : logins) {
    for (const char* host : {server_host, relay_host}) {
      netrc_text_ += fmt::format("machine {} login {} password {}\n", host, login, password);
    }
  }
  settings_.netrc = home_ / "netrc";
  save(settings_.netrc, netrc_text_);
}

}  // namespace packmule::test
