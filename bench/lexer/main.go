// Splits a source text of SIZE lines into a list of tokens, once for each 100 of its lines.
package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
)

type Kind int

const (
	Keyword Kind = iota
	Name
	Number
	Text
	Symbol
)

type Token struct {
	kind Kind
	text string
	line int
}

var keywords = map[string]bool{"fn": true, "let": true, "if": true, "else": true, "while": true, "return": true}

type Lexer struct {
	source   string
	at, line int
}

func (l *Lexer) peek() rune {
	if l.at < len(l.source) {
		return rune(l.source[l.at])
	}
	return 0
}

func (l *Lexer) skipWhile(test func(rune) bool) {
	for l.at < len(l.source) && test(l.peek()) {
		l.at++
	}
}

func (l *Lexer) tokens() (tokens []Token) {
	for l.at < len(l.source) {
		start, first, kind := l.at, l.peek(), Symbol
		l.at++
		switch {
		case unicode.IsSpace(first):
			if first == '\n' {
				l.line++
			}
			continue
		case first == '#':
			l.skipWhile(func(c rune) bool { return c != '\n' })
			continue
		case unicode.IsLetter(first) || first == '_':
			l.skipWhile(func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' })
			if kind = Name; keywords[l.source[start:l.at]] {
				kind = Keyword
			}
		case unicode.IsDigit(first):
			l.skipWhile(func(c rune) bool { return unicode.IsDigit(c) || c == '.' })
			kind = Number
		case first == '"':
			l.skipWhile(func(c rune) bool { return c != '"' })
			l.at++
			kind = Text
		case l.peek() == '=' && strings.ContainsRune("=!<>+-", first):
			l.at++
		}
		tokens = append(tokens, Token{kind, l.source[start:l.at], l.line})
	}
	return tokens
}

var seed = 1

func choose(options []string) string {
	seed = seed * 48271 % 2147483647
	return options[seed%len(options)]
}

func randomSource(lines int) string {
	starts := []string{"    let total = ", "    if count >= ", "    while index != ", "    return ", "fn area(", "    x += "}
	terms := []string{"width", "i", "3.25", "1000", `"two words"`, "items[next_free]", "point.x", "f(a, 2)"}
	operators := []string{" + ", " * ", " == ", " < ", ", "}
	ends := []string{";\n", " {\n", "; } else {\n", ";  # as it was before\n"}
	var source strings.Builder
	for range lines {
		source.WriteString(choose(starts) + choose(terms) + choose(operators) + choose(terms) + choose(ends))
	}
	return source.String()
}

func main() {
	lines, _ := strconv.Atoi(os.Args[1])
	source := randomSource(lines)
	count, checksum := 0, 0
	for range lines/100 + 1 {
		lexer := Lexer{source: source, line: 1}
		for _, token := range lexer.tokens() {
			count++
			switch token.kind {
			case Keyword:
				checksum += token.line
			case Name:
				checksum += len(token.text)
			case Number:
				checksum += 2 * len(token.text)
			case Text:
				checksum += 3 * len(token.text)
			case Symbol:
				if token.text == "==" {
					checksum++
				}
			}
		}
	}
	fmt.Println("tokens", count, "checksum", checksum)
}
