// Searches SEARCH_INDEX as the user types. `?search=words` in the address starts a search.
"use strict";

const MAX_RESULTS = 100;
const input = document.getElementById("search");
const results = document.getElementById("results");
const main = document.querySelector("main");

// Lower is better: the name itself, its start, a part of it, a part of the path, and last the summary.
function rank([path, , , summary], words) {
    const full = path.toLowerCase();
    const name = full.split("::").pop();
    const last = words.at(-1);
    if (words.every(word => full.includes(word))) {
        return [name === last, name.startsWith(last), name.includes(last), true].indexOf(true);
    }
    const text = `${full} ${summary.toLowerCase()}`;
    return words.every(word => text.includes(word)) ? 4 : null;
}

function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
}

function row([path, kind, address, summary]) {
    const link = element("a", path);
    link.href = document.documentElement.dataset.root + address;
    return [element("dt", element("span", kind), " ", link), element("dd", summary)];
}

function search() {
    const words = input.value.toLowerCase().split(/[\s:.]+/).filter(Boolean);
    main.hidden = words.length > 0;
    results.hidden = words.length === 0;
    if (results.hidden) {
        return;
    }
    const found = SEARCH_INDEX.map(item => ({item, rank: rank(item, words)})).filter(it => it.rank !== null);
    found.sort((a, b) => a.rank - b.rank);
    const rows = found.slice(0, MAX_RESULTS).flatMap(it => row(it.item));
    const title = found.length === 1 ? "1 result" : `${found.length} results`;
    results.replaceChildren(element("h1", title), element("dl", ...rows));
}

function clear() {
    input.value = "";
    search();
}

input.addEventListener("input", search);
input.addEventListener("keydown", event => {
    if (event.key === "Enter" && !results.hidden) {
        results.querySelector("a")?.click();
    }
});
document.addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== input) {
        event.preventDefault();
        input.focus();
    } else if (event.key === "Escape") {
        clear();
    }
});
// A link may lead to this very page, which must be showing before the browser scrolls to it.
document.addEventListener("click", event => {
    if (event.target.closest("a")) {
        clear();
    }
});
input.value = new URLSearchParams(location.search).get("search") ?? "";
search();
