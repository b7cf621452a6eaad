# A stack machine for a dynamically typed language runs a loop of SIZE rounds, with calls, reals and strings.

alias Datum = Int64 | Float64 | Bool | String

enum Code
  Push; Load; Store; Add; Sub; Div; Rem; Less; Equal; Jump; JumpUnless; Call; Return; Halt
end

record Op, code : Code, operand : Int32, value : Datum

def number(value)
  case value
  when Int64   then value.to_f
  when Float64 then value
  else              raise "not a number"
  end
end

# Gives the stack at the end. A function's variables start with its one argument.
def run(code)
  stack = [] of Datum
  frames = [] of {Int32, Int32}
  pc = base = 0
  loop do
    op = code[pc]
    pc += 1
    case op.code
    in .push?  then stack << op.value
    in .load?  then stack << stack[base + op.operand]
    in .store? then stack[base + op.operand] = stack.pop
    in .add?
      b, a = stack.pop, stack.pop
      stack << (a.is_a?(Int64) && b.is_a?(Int64) ? a + b : number(a) + number(b))
    in .sub?
      b, a = stack.pop, stack.pop
      stack << (a.is_a?(Int64) && b.is_a?(Int64) ? a - b : number(a) - number(b))
    in .div?
      b, a = stack.pop, stack.pop
      stack << number(a) / number(b)
    in .rem?
      b, a = stack.pop, stack.pop
      stack << a.as(Int64).remainder(b.as(Int64))
    in .less?
      b, a = stack.pop, stack.pop
      stack << (a.is_a?(Int64) && b.is_a?(Int64) ? a < b : number(a) < number(b))
    in .equal?       then stack << (stack.pop == stack.pop)
    in .jump?        then pc = op.operand
    in .jump_unless? then pc = op.operand unless stack.pop
    in .call?
      frames << {pc, base}
      pc, base = op.operand, stack.size - 1
    in .return?
      result = stack.pop
      stack.truncate(0, base) << result
      pc, base = frames.pop
    in .halt? then return stack
    end
  end
end

def op(code : Code, operand = 0)
  Op.new(code, operand, false)
end

def push(value)
  Op.new(:push, 0, value.is_a?(Int32) ? value.to_i64 : value)
end

stack = run([
  # 0: i = 0; total = 0; series = 0.0
  push(0), push(0), push(0.0),
  # 3: while i < rounds: i += 1
  op(:load, 0), push(ARGV[0].to_i), op(:less), op(:jump_unless, 40), op(:load, 0), push(1), op(:add), op(:store, 0),
  # 11: kind = "fizz" if i % 3 == 0 else "plain"
  op(:load, 0), push(3), op(:rem), push(0), op(:equal), op(:jump_unless, 19), push("fizz"), op(:jump, 20), push("plain"),
  # 20: if kind == "fizz": total += fib(i % 7)
  push("fizz"), op(:equal), op(:jump_unless, 31),
  op(:load, 1), op(:load, 0), push(7), op(:rem), op(:call, 41), op(:add), op(:store, 1), op(:jump, 3),
  # 31: else: series += 1 / (i + 0.5)
  op(:load, 2), push(1), op(:load, 0), push(0.5), op(:add), op(:div), op(:add), op(:store, 2), op(:jump, 3), op(:halt),
  # 41: fib(n): if n < 2: return n
  op(:load, 0), push(2), op(:less), op(:jump_unless, 47), op(:load, 0), op(:return),
  # 47: return fib(n - 1) + fib(n - 2)
  op(:load, 0), push(1), op(:sub), op(:call, 41), op(:load, 0), push(2), op(:sub), op(:call, 41), op(:add), op(:return),
])
printf "total %s series %.9f\n", stack[1], number(stack[2])
