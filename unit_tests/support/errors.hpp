// Asserts that a call throws, and that its message names the cause.
#pragma once

#include <string>

#include <gtest/gtest.h>

#include <korral/core/error.hpp>

namespace korral::test {

/// Whether `call` throws a korral::Error of one line that contains `expected`.
template <class Call>
testing::AssertionResult fails_with(std::string const& expected, Call const& call) {
  try {
    call();
  } catch (Error const& error) {
    std::string const message = error.what();
    if (message.find(expected) != std::string::npos && message.find('\n') == std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "it said: " << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace korral::test
