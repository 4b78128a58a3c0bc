"""Holds the public headers, the CMake options and the program's flags to released.txt.

A line there may never change or go. KORRAL_UPDATE_API=1 adds the lines that are new.
"""
import os
import pathlib
import re
import subprocess
import sys
import unittest

try:
    from clang import cindex
except ImportError:
    print("It needs libclang's Python module; on Debian, python3-clang-19.")
    sys.exit(77)

ROOT = pathlib.Path(__file__).parents[2]
RELEASED = pathlib.Path(__file__).with_name("released.txt")
Kind = cindex.CursorKind
SCOPES = (Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.CLASS_TEMPLATE, Kind.ENUM_DECL)
HEADERS = {path: path.relative_to(include)
           for include in (ROOT / "core/include", ROOT / "algorithms/include")
           for pattern in ("korral/*.hpp", "korral/*/*.hpp") for path in include.glob(pattern)}


def source_of(cursor):
    """A declaration up to any body."""
    if cursor.kind == Kind.FRIEND_DECL:
        cursor = next(cursor.get_children())
    bodies = [part for part in cursor.get_children() if part.kind == Kind.COMPOUND_STMT]
    end = bodies[0].extent.start if bodies else cursor.extent.end
    text = pathlib.Path(cursor.extent.start.file.name).read_bytes()
    text = text[cursor.extent.start.offset:end.offset].decode()
    if cursor.kind in SCOPES:
        text = text.partition("{")[0]
    marks = r"KOKKOS_\w*FUNCTION|KOKKOS_DEDUCTION_GUIDE|KORRAL_HOLDS_LAMBDAS|inline"
    text = re.sub(rf"//.*|/\*.*?\*/|\b({marks})\b", "", text)
    text = re.sub(r"(?s)\[\].*", "[]", text)  # A lambda's body is no part of the API.
    return " ".join(text.split()).replace("( ", "(")


def source_is_usage(cursor):
    """The overloads that only explain a wrong call are no part of the API."""
    if cursor.kind not in (Kind.FUNCTION_TEMPLATE, Kind.STATIC_ASSERT):
        return False
    start = cursor.extent.start
    return pathlib.Path(start.file.name).read_bytes().startswith(b"KORRAL_IMPL_USAGE", start.offset)


def declarations(scope, name):
    """Fields and enumerators have their places, since programs and files depend on those."""
    place = 0
    for cursor in scope.get_children():
        if (cursor.location.file is None or pathlib.Path(cursor.location.file.name) not in HEADERS
                or cursor.spelling in ("detail", "backend") or cursor.spelling.startswith("impl_")
                or source_is_usage(cursor)
                or cursor.access_specifier == cindex.AccessSpecifier.PRIVATE
                or not cursor.kind.is_declaration() or "PARAMETER" in cursor.kind.name
                or cursor.kind == Kind.CXX_ACCESS_SPEC_DECL):
            continue
        if cursor.kind in (Kind.FIELD_DECL, Kind.ENUM_CONSTANT_DECL):
            place += 1
            yield f"{name}, member {place}: {source_of(cursor)}"
        elif cursor.kind != Kind.NAMESPACE and name:
            yield f"{name}: {source_of(cursor)}"
        if cursor.kind in (*SCOPES, Kind.NAMESPACE):
            yield from declarations(cursor, f"{name}::{cursor.spelling}".removeprefix("::"))


def library():
    yield from (f"header: {header}" for header in HEADERS.values())
    includes = [f"-I{folder}" for folder in os.environ["KORRAL_INCLUDES"].split(":")]
    text = "".join(f"#include <{header}>\n" for header in HEADERS.values())
    # Kokkos' SIMD header insists on the instructions that Kokkos was built for.
    switches = ["-std=c++20", "-fopenmp", "-march=native", "-DOMPI_SKIP_MPICXX", *includes]
    unit = cindex.Index.create().parse("all.cpp", switches, [("all.cpp", text)],
                                       cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES)
    errors = [str(found) for found in unit.diagnostics if found.severity >= found.Error]
    assert not errors, errors
    yield from declarations(unit.cursor, "")


def options():
    text = (ROOT / "cmake/KorralOptions.cmake").read_text()
    for name in re.findall(r"^(?:option\(|set\((?=.* CACHE ))(KORRAL_\w+)", text, re.MULTILINE):
        yield f"option: {name}"


def flags():
    def help_of(*command):
        return subprocess.check_output([os.environ["KORRAL"], *command, "--help"], text=True)

    for command in re.findall(r"^  (\w\S*)", help_of().partition("Subcommands:")[2], re.MULTILINE):
        yield f"korral {command}"
        text = help_of(command).partition("Options:")[2]
        # The flags of a group are indented further.
        for entry in re.split(r"\n  (?=-)", text)[1:] + re.split(r"\n {4}(?=-)", text)[1:]:
            names, value = re.match(r"(\S+) ?(\S*)", entry).groups()
            choices = value.split("|") if "|" in value else []
            for name in names.split(","):
                yield from (f"korral {command} {name} {choice}".strip()
                            for choice in ["", *choices])
            for default in re.findall(r"\(default .*?\)", entry):
                yield f"korral {command} {names} {default}"


class Api(unittest.TestCase):
    maxDiff = None

    def test_what_was_released_stands(self):
        found = {*library(), *options(), *flags()}
        released = set(RELEASED.read_text().splitlines())
        if os.environ.get("KORRAL_UPDATE_API"):
            released |= found
            RELEASED.write_text("".join(line + "\n" for line in sorted(released)))
        self.assertEqual(sorted(released - found), [], "these were released, and must stay")
        self.assertEqual(sorted(found - released), [], "add these with KORRAL_UPDATE_API=1")


if __name__ == "__main__":
    unittest.main()
