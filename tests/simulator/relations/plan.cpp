#include "tests/simulator/relations/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "model/text.hpp"

namespace packmule::test::related {
namespace {

std::vector<std::string> columns_of(const std::string& table, const Plan& plan) {
  static const std::map<std::string, std::vector<std::string>> always = {
      {"region", {"id", "active", "note"}},
      {"customer", {"id", "rep", "state", "region", "note"}},
      {"invoice", {"id", "customer", "state", "note"}},
      {"line", {"id", "invoice", "state", "note"}},
      {"tag", {"id", "note"}},
      {"tagging", {"id", "customer", "tag", "note"}},
      {"task", {"id", "above", "customer", "rep", "state", "note"}}};
  auto columns = always.at(table);
  if (table == "customer" && plan.shows_extra) columns.emplace_back("extra");
  return columns;
}

PublishedTable published(const Plan& plan, const std::string& name, Criteria criteria,
                         std::vector<Follows> follows = {}) {
  const bool handover = name == "customer" ? plan.hands_customers_over : plan.hands_followers_over;
  return {.name = name,
          .criteria = std::move(criteria),
          .columns = columns_of(name, plan),
          .terms = {.handover = handover, .application_keys = true},
          .follows = std::move(follows)};
}

Follows by_key(const Plan& plan, const std::string& table, const std::string& on) {
  return {table, plan.names_joins ? on : ""};
}

PublishedTable published_tasks(const Plan& plan) {
  const Follows itself = by_key(plan, "task", "task.above = followed.id");
  if (plan.tasks == Tasks::by_rep) return published(plan, "task", {.subscribe_by = "rep"}, {itself});
  if (plan.tasks == Tasks::by_state) return published(plan, "task", {.where = "state = 2"}, {itself});
  return published(plan, "task", {}, {{"customer", "task.customer = customer.id"}, itself});
}

constexpr auto owed_ids = R"(
  WITH RECURSIVE
  owed_region AS (SELECT id FROM region WHERE {has_sales}),
  owed_customer AS (
    SELECT c.id FROM customer c LEFT JOIN region r ON r.id = c.region {join_bans}
    WHERE c.rep IN ({reps}) AND (NOT {by_state} OR c.state <> 1) AND (NOT {by_region} OR r.active = 1) {unbanned}),
  sold AS (SELECT i.id, i.state FROM invoice i JOIN owed_customer c ON c.id = i.customer
           WHERE NOT {gates_invoices} OR i.state <> 1),
  large AS (SELECT id FROM invoice WHERE {has_large} AND state = 2),
  owed_invoice AS (SELECT id FROM sold UNION SELECT id FROM large),
  owed_line AS (SELECT l.id FROM line l JOIN sold i ON i.id = l.invoice
                WHERE {has_lines} AND (NOT {compares_lines} OR l.state <= i.state)
                UNION SELECT l.id FROM line l JOIN large i ON i.id = l.invoice),
  owed_tagging AS (SELECT t.id, t.tag FROM tagging t JOIN owed_customer c ON c.id = t.customer WHERE {has_tags}),
  owed_tag AS (SELECT tag AS id FROM owed_tagging),
  owed_task AS (SELECT id FROM task WHERE {has_sales} AND {top}
                UNION SELECT t.id FROM task t JOIN owed_task o ON o.id = t.above)
)";

}  // namespace

const std::vector<std::string>& all_tables() {
  static const std::vector<std::string> tables = {"region", "customer", "invoice", "line",
                                                  "tag",    "tagging",  "task"};
  return tables;
}

void Plan::change(Dice& dice, bool is_root, bool keeps_tables) {
  std::vector<bool*> choices = {&by_state, &by_region, &gates_invoices, &compares_lines,
                                &hands_customers_over};
  if (is_root) choices.insert(choices.end(), {&by_ban, &shows_extra, &names_joins});
  if (!keeps_tables) choices.insert(choices.end(), {&has_lines, &has_tags});
  for (bool* choice : choices) *choice = *choice != dice.chance(0.2);
  if (dice.chance(0.3)) tasks = dice.pick<Tasks>({Tasks::by_rep, Tasks::by_customer, Tasks::by_state});
  if (!keeps_tables && dice.chance(0.1)) tasks = Tasks::none;
}

Publication Plan::sales() const {
  std::vector<std::string> filters;
  if (by_state) filters.emplace_back("state <> 1");
  if (by_region) filters.emplace_back("region IN (SELECT id FROM region WHERE active = 1)");
  if (by_ban) filters.emplace_back("NOT EXISTS (SELECT 1 FROM ban WHERE ban.id = customer.id)");
  std::vector tables = {published(*this, "region", {}),
                        published(*this, "customer", {join(filters, " AND "), "rep"}),
                        published(*this, "invoice", {gates_invoices ? "state <> 1" : ""},
                                  {by_key(*this, "customer", "invoice.customer = customer.id")})};
  if (has_lines) {
    tables.push_back(published(
        *this, "line", {},
        {compares_lines ? Follows{"invoice", "line.invoice = invoice.id AND line.state <= invoice.state"}
                        : by_key(*this, "invoice", "line.invoice = invoice.id")}));
  }
  if (has_tags) {
    tables.push_back(published(*this, "tag", {}, {by_key(*this, "tagging", "tag.id = tagging.tag")}));
    tables.push_back(
        published(*this, "tagging", {}, {by_key(*this, "customer", "tagging.customer = customer.id")}));
  }
  if (tasks != Tasks::none) tables.push_back(published_tasks(*this));
  return {"all", tables};
}

Publication Plan::large() const {
  return {"large",
          {published(*this, "invoice", {"state = 2"}),
           published(*this, "line", {}, {by_key(*this, "invoice", "line.invoice = invoice.id")})}};
}

std::string Entitlement::text() const {
  auto text = fmt::format("reps {}{}:", fmt::join(reps, ","), has_large ? " and large invoices" : "");
  for (const auto& [name, criteria, columns, terms, rules, follows, shown, hidden] : plan.sales().tables) {
    if (name != "customer" && criteria == Criteria())
      text += " " + name;
    else
      text += fmt::format(" {} ({}; {})", name, criteria.where, criteria.subscribe_by);
    if (terms.handover) text += "+handover";
  }
  return text;
}

std::string Entitlement::owed() const {
  const auto list = reps.empty() ? "NULL" : fmt::format("{}", fmt::join(reps, ", "));
  const std::map<Tasks, std::string> tops = {
      {Tasks::none, "false"},
      {Tasks::by_rep, "rep IN (" + list + ")"},
      {Tasks::by_customer, "customer IN (SELECT id FROM owed_customer)"},
      {Tasks::by_state, "state = 2"}};
  using fmt::arg;
  return fmt::format(
      owed_ids, arg("has_sales", !reps.empty()), arg("reps", list), arg("has_large", has_large),
      arg("by_state", plan.by_state), arg("by_region", plan.by_region),
      arg("join_bans", plan.by_ban ? "LEFT JOIN ban b ON b.id = c.id" : ""),
      arg("unbanned", plan.by_ban ? "AND b.id IS NULL" : ""), arg("gates_invoices", plan.gates_invoices),
      arg("has_lines", plan.has_lines), arg("compares_lines", plan.compares_lines),
      arg("has_tags", plan.has_tags), arg("top", tops.at(plan.tasks)));
}

std::vector<std::string> Entitlement::columns(const std::string& table) const {
  const bool is_left_out = (table == "line" && !plan.has_lines) ||
                           (table.starts_with("tag") && !plan.has_tags) ||
                           (table == "task" && plan.tasks == Tasks::none);
  const bool is_on_link =
      (!reps.empty() && !is_left_out) || (has_large && (table == "invoice" || table == "line"));
  return is_on_link ? columns_of(table, plan) : std::vector<std::string>();
}

}  // namespace packmule::test::related
