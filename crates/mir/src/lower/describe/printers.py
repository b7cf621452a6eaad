"""Makes gdb print values as Dino does. It is embedded in programs that have debug information."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable

import gdb

MAX_DEPTH = 20


class DinoPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value
        self.items_left = most_elements()
        self.enclosing = [] if is_reference(value.type) else [identity(value)]

    def to_string(self) -> str:
        try:
            return self.show(self.value)
        except gdb.error as error:
            return f"<{error}>"

    def show(self, value: gdb.Value) -> str:
        if value.type.code != gdb.TYPE_CODE_STRUCT and value.is_optimized_out:
            return "<optimized out>"
        if is_reference(value.type):
            return self.object(value.dereference()) if int(value) else "nil"
        if value.type.code == gdb.TYPE_CODE_CHAR:
            return repr(chr(int(value)))
        if value.type.code == gdb.TYPE_CODE_FLT and value.type.sizeof == 8:
            return repr(float(value))
        if value.type.code != gdb.TYPE_CODE_STRUCT:
            return value.format_string(raw=True)
        return self.compound(value)

    def object(self, value: gdb.Value) -> str:
        if len(self.enclosing) > MAX_DEPTH or identity(value) in self.enclosing:
            return "..."
        self.enclosing.append(identity(value))
        text = self.compound(value)
        self.enclosing.pop()
        return text

    def compound(self, value: gdb.Value) -> str:
        name, fields = value.type.name or "", [field.name for field in value.type.fields()]
        if name == "&str":
            return self.text(value)
        if fields == ["data_ptr", "length"]:
            return f"[{self.join(map(self.show, elements(value)))}]"
        if name.startswith("map<"):
            return f"@{{{self.join(f'{self.show(key)}: {self.show(item)}' for key, item in entries(value))}}}"
        if name.startswith("set<"):
            return f"@{{{self.join(self.show(key) for key, _ in entries(value['_entries'].dereference()))}}}"
        if name.startswith("fn("):
            return self.show(value["code"])
        if fields[:1] in (["__variant"], ["__member"]):
            return self.variant(value)
        return self.fields(value, "" if name.startswith("(") else name.split("<")[0])

    def variant(self, value: gdb.Value) -> str:
        tag, *variants = value.type.fields()
        codes = {code.name: code.enumval for code in tag.type.fields()}
        by_code = {codes.get(variant.name): variant for variant in variants}
        chosen = by_code.get(int(value[tag])) or by_code[None]
        payload = value[chosen]
        first = next(iter(payload.type.fields()), None)
        if first and first.name in ("__fields", "__tagged"):
            return self.object(at(int(payload[first]) & ~7, first.type))
        if first and (tag.name == "__member" or chosen.name == "_"):
            return self.show(payload["__0"])
        return self.fields(payload, chosen.name or "")

    def fields(self, value: gdb.Value, name: str) -> str:
        fields = value.type.fields()
        if not fields:
            return name or "()"
        if fields[0].name == "__0":
            return f"{name}({self.join(self.show(value[field]) for field in fields)})"
        return f"{name} {{{self.join(f'{field.name}: {self.show(value[field])}' for field in fields)}}}".lstrip()

    def text(self, value: gdb.Value) -> str:
        length = int(value["length"])
        shown = min(length, most_elements())
        data = bytes(gdb.selected_inferior().read_memory(int(value["data_ptr"]), shown)) if shown else b""
        return json.dumps(data.decode(errors="replace"), ensure_ascii=False) + ("..." if shown < length else "")

    def join(self, texts: Iterable[str]) -> str:
        """`texts` is lazy, so that a large value costs no more than what is shown of it."""
        shown: list[str] = []
        for text in texts:
            if self.items_left <= 0:
                return ", ".join([*shown, "..."])
            self.items_left -= 1
            shown.append(text)
        return ", ".join(shown)


def most_elements() -> int:
    return int(gdb.parameter("print elements") or sys.maxsize)


def is_reference(type: gdb.Type) -> bool:
    """Buffers and raw addresses have names."""
    return type.code == gdb.TYPE_CODE_PTR and not type.name and type.target().code == gdb.TYPE_CODE_STRUCT


def identity(value: gdb.Value) -> int | None:
    return None if value.address is None else int(value.address)


def elements(items: gdb.Value) -> Iterable[gdb.Value]:
    start = items["data_ptr"]
    address, size = int(start), start.type.target().sizeof
    return (at(address + index * size, start.type) for index in range(int(items["length"])))


def at(address: int, pointer_type: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(pointer_type).dereference()


def entries(table: gdb.Value) -> Iterable[tuple[gdb.Value, gdb.Value]]:
    """If any entry has been removed, every other word of `_gaps` has a bit for each of 64 entries."""
    has_gaps = int(table["_len"]) != int(table["_keys"]["length"])
    for index, entry in enumerate(zip(elements(table["_keys"]), elements(table["_values"]))):
        if not (has_gaps and int(table["_gaps"][index // 64 * 2]) >> index % 64 & 1):
            yield entry


def find_dino_printer(value: gdb.Value) -> DinoPrinter | None:
    # C code in the same program keeps gdb's own way.
    is_dino = gdb.current_language() == "rust"  # type: ignore[attr-defined]
    if is_dino and (value.type.code == gdb.TYPE_CODE_STRUCT or is_reference(value.type)):
        return DinoPrinter(value)
    return None


(gdb.current_objfile() or gdb).pretty_printers.append(find_dino_printer)
