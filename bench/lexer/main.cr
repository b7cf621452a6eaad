# Splits a source text of SIZE lines into a list of tokens, once for each 100 of its lines.

enum Kind
  Keyword; Name; Number; Text; Symbol
end

record Token, kind : Kind, text : String, line : Int32

KEYWORDS = Set{"fn", "let", "if", "else", "while", "return"}

class Lexer
  def initialize(@source : String)
    @reader = Char::Reader.new(@source)
  end

  def skip_while
    while @reader.has_next? && yield @reader.current_char
      @reader.next_char
    end
  end

  def tokens
    tokens = [] of Token
    line = 1
    while @reader.has_next?
      start, first, kind = @reader.pos, @reader.current_char, Kind::Symbol
      @reader.next_char
      if first.whitespace?
        line += 1 if first == '\n'
        next
      elsif first == '#'
        skip_while { |c| c != '\n' }
        next
      elsif first.letter? || first == '_'
        skip_while { |c| c.alphanumeric? || c == '_' }
        kind = Kind::Name
      elsif first.ascii_number?
        skip_while { |c| c.ascii_number? || c == '.' }
        kind = Kind::Number
      elsif first == '"'
        skip_while { |c| c != '"' }
        @reader.next_char
        kind = Kind::Text
      elsif @reader.current_char == '=' && "=!<>+-".includes?(first)
        @reader.next_char
      end
      text = @source.byte_slice(start, @reader.pos - start)
      kind = Kind::Keyword if kind.name? && KEYWORDS.includes?(text)
      tokens << Token.new(kind, text, line)
    end
    tokens
  end
end

def random_source(lines)
  starts = ["    let total = ", "    if count >= ", "    while index != ", "    return ", "fn area(", "    x += "]
  terms = ["width", "i", "3.25", "1000", "\"two words\"", "items[next_free]", "point.x", "f(a, 2)"]
  operators = [" + ", " * ", " == ", " < ", ", "]
  ends = [";\n", " {\n", "; } else {\n", ";  # as it was before\n"]
  seed = 1_i64
  String.build do |source|
    lines.times do
      {starts, terms, operators, terms, ends}.each do |options|
        seed = seed * 48271 % 2147483647
        source << options[seed % options.size]
      end
    end
  end
end

lines = ARGV[0].to_i
source = random_source(lines)
count = checksum = 0_i64
(lines // 100 + 1).times do
  Lexer.new(source).tokens.each do |token|
    count += 1
    checksum += case token.kind
                in .keyword? then token.line
                in .name?    then token.text.bytesize
                in .number?  then 2 * token.text.bytesize
                in .text?    then 3 * token.text.bytesize
                in .symbol?  then token.text == "==" ? 1 : 0
                end
  end
end
puts "tokens #{count} checksum #{checksum}"
