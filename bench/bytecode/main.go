// A stack machine for a dynamically typed language runs a loop of SIZE rounds, with calls, reals and strings.
package main

import (
	"fmt"
	"os"
	"strconv"
)

// A Value is an int, a float64, a bool or a string.
type Value any

type Code int

const (
	Push Code = iota
	Load
	Store
	Add
	Sub
	Div
	Rem
	Less
	Equal
	Jump
	JumpUnless
	Call
	Return
	Halt
)

type Op struct {
	code    Code
	operand int
	value   Value
}

type Frame struct{ pc, base int }

type Stack []Value

func (s *Stack) push(value Value) { *s = append(*s, value) }

func (s *Stack) pop() Value {
	value := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return value
}

func number(value Value) float64 {
	switch value := value.(type) {
	case int:
		return float64(value)
	case float64:
		return value
	}
	panic("not a number")
}

func integers(a, b Value) (int, int, bool) {
	x, first := a.(int)
	y, second := b.(int)
	return x, y, first && second
}

// run gives the stack at the end. A function's variables start with its one argument.
func run(code []Op) Stack {
	var stack Stack
	var frames []Frame
	pc, base := 0, 0
	for {
		op := &code[pc]
		pc++
		switch op.code {
		case Push:
			stack.push(op.value)
		case Load:
			stack.push(stack[base+op.operand])
		case Store:
			stack[base+op.operand] = stack.pop()
		case Add:
			b, a := stack.pop(), stack.pop()
			if x, y, ok := integers(a, b); ok {
				stack.push(x + y)
			} else {
				stack.push(number(a) + number(b))
			}
		case Sub:
			b, a := stack.pop(), stack.pop()
			if x, y, ok := integers(a, b); ok {
				stack.push(x - y)
			} else {
				stack.push(number(a) - number(b))
			}
		case Div:
			b, a := stack.pop(), stack.pop()
			stack.push(number(a) / number(b))
		case Rem:
			b, a := stack.pop(), stack.pop()
			stack.push(a.(int) % b.(int))
		case Less:
			b, a := stack.pop(), stack.pop()
			if x, y, ok := integers(a, b); ok {
				stack.push(x < y)
			} else {
				stack.push(number(a) < number(b))
			}
		case Equal:
			b, a := stack.pop(), stack.pop()
			stack.push(a == b)
		case Jump:
			pc = op.operand
		case JumpUnless:
			if stack.pop() == false {
				pc = op.operand
			}
		case Call:
			frames = append(frames, Frame{pc, base})
			pc, base = op.operand, len(stack)-1
		case Return:
			result := stack.pop()
			stack = append(stack[:base], result)
			frame := frames[len(frames)-1]
			frames = frames[:len(frames)-1]
			pc, base = frame.pc, frame.base
		case Halt:
			return stack
		}
	}
}

func push(value Value) Op { return Op{code: Push, value: value} }

func with(code Code, operand int) Op { return Op{code: code, operand: operand} }

func program(rounds int) []Op {
	return []Op{
		// 0: i = 0; total = 0; series = 0.0; while i < rounds: i += 1
		push(0), push(0), push(0.0), with(Load, 0), push(rounds), {code: Less}, with(JumpUnless, 40),
		with(Load, 0), push(1), {code: Add}, with(Store, 0),
		// 11: kind = "fizz" if i % 3 == 0 else "plain"
		with(Load, 0), push(3), {code: Rem}, push(0), {code: Equal}, with(JumpUnless, 19),
		push("fizz"), with(Jump, 20), push("plain"),
		// 20: if kind == "fizz": total += fib(i % 7)
		push("fizz"), {code: Equal}, with(JumpUnless, 31),
		with(Load, 1), with(Load, 0), push(7), {code: Rem}, with(Call, 41), {code: Add}, with(Store, 1), with(Jump, 3),
		// 31: else: series += 1 / (i + 0.5)
		with(Load, 2), push(1), with(Load, 0), push(0.5), {code: Add}, {code: Div}, {code: Add}, with(Store, 2),
		with(Jump, 3), {code: Halt},
		// 41: fib(n): if n < 2: return n
		with(Load, 0), push(2), {code: Less}, with(JumpUnless, 47), with(Load, 0), {code: Return},
		// 47: return fib(n - 1) + fib(n - 2)
		with(Load, 0), push(1), {code: Sub}, with(Call, 41), with(Load, 0), push(2), {code: Sub}, with(Call, 41),
		{code: Add}, {code: Return},
	}
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	stack := run(program(rounds))
	fmt.Printf("total %d series %.9f\n", stack[1], number(stack[2]))
}
