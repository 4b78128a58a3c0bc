// Flags whose values are checked, on top of CLI11.
#pragma once

#include <charconv>
#include <cmath>
#include <functional>

#include <CLI/CLI.hpp>

#include "command_line.hpp"
#include "common/text.hpp"

namespace korral::driver {

/// Unlike CLI11's conversion, this doesn't read 010 as octal or wrap -1 round.
template <class T>
T to_number(std::string_view text, std::string_view what, char const* expected,
            std::function<bool(T)> const& is_valid) {
  T value{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() ||
      !std::isfinite(static_cast<double>(value)) || !is_valid(value)) {
    throw UsageError(concat(what, " is '", text, "', but must be ", expected));
  }
  return value;
}

template <class T>
struct Number {
  char const* expected;
  std::function<bool(T)> is_valid = [](T) { return true; };

  T operator()(std::string_view text, std::string_view what) const {
    return to_number<T>(text, what, expected, is_valid);
  }

  std::vector<T> list(std::string_view text, std::string_view what) const {
    std::vector<T> values;
    for (std::size_t begin = 0, end = 0; end != text.npos; begin = end + 1) {
      end = text.find(',', begin);
      values.push_back((*this)(text.substr(begin, end - begin), what));
    }
    return values;
  }
};

inline Number<Index> whole() {
  return {"a whole number, 0 or more", [](Index n) { return n >= 0; }};
}

inline Number<int> count_from_one() {
  return {"a whole number, 1 or more", [](int n) { return n >= 1; }};
}

inline Number<double> not_negative() {
  return {"a number, 0 or more", [](double x) { return x >= 0; }};
}

inline Number<double> positive() {
  return {"a positive number", [](double x) { return x > 0; }};
}

inline Number<double> zero_to_one() {
  return {"a number from 0 to 1", [](double x) { return x >= 0 && x <= 1; }};
}

inline CLI::Option* add_text(CLI::App& app, std::string const& name, std::string const& type,
                             std::string const& help,
                             std::function<void(std::string const&)> const& use) {
  return app.add_option_function<std::string>(name, use, help)->type_name(type);
}

template <class T, class Target>
CLI::Option* add_number(CLI::App& app, std::string const& name, Target& target,
                        Number<T> const& number, std::string const& help) {
  return add_text(app, name, std::is_integral_v<T> ? "N" : "X", help,
                  [=, &target](auto const& text) { target = number(text, name); });
}

template <class T>
void add_choice(CLI::App& app, std::string const& name, std::string const& help,
                std::vector<std::pair<std::string, T>> const& choices,
                std::function<void(T)> const& use) {
  std::string names;
  for (auto const& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  add_text(app, name, names, help + " (default " + choices[0].first + ")", [=](auto const& text) {
    auto const choice = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
    if (choice == choices.end()) {
      throw UsageError(concat(name, " is '", text, "', but must be one of ", names));
    }
    use(choice->second);
  });
}

}  // namespace korral::driver
