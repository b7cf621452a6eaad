// Decides 20 random formulas of SIZE variables in clauses of three, by backtracking with two watched literals.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

// A literal is a variable's number, or minus that for its negation.
type Clause []int

type Solver struct {
	values    []int8 // 1 for true, -1 for false, and 0 until it is assigned
	watchers  [][]Clause
	trail     []int
	decisions int
}

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func abs(n int) int { return max(n, -n) }

func sign(literal int) int8 {
	if literal > 0 {
		return 1
	}
	return -1
}

func slot(literal int) int {
	if literal < 0 {
		return -2*literal + 1
	}
	return 2 * literal
}

func randomClause(variables int) (clause Clause) {
	for len(clause) < 3 {
		variable := 1 + below(variables)
		if !slices.ContainsFunc(clause, func(literal int) bool { return abs(literal) == variable }) {
			clause = append(clause, variable*(1-2*below(2)))
		}
	}
	return clause
}

func (s *Solver) watch(literal int, clause Clause) {
	at := slot(literal)
	s.watchers[at] = append(s.watchers[at], clause)
}

func (s *Solver) isTrue(literal int) bool { return s.values[abs(literal)] == sign(literal) }

func (s *Solver) isFalse(literal int) bool { return s.isTrue(-literal) }

func (s *Solver) assign(literal int) {
	s.values[abs(literal)] = sign(literal)
	s.trail = append(s.trail, literal)
}

// Assigns what follows from the trail after next, and gives false at a conflict.
func (s *Solver) propagate(next int) bool {
	for ; next < len(s.trail); next++ {
		falsified := -s.trail[next]
		clauses := &s.watchers[slot(falsified)]
		for i := 0; i < len(*clauses); {
			clause := (*clauses)[i]
			if clause[0] == falsified {
				clause[0], clause[1] = clause[1], clause[0]
			}
			if s.isTrue(clause[0]) {
				i++
				continue
			}
			other := 2
			for other < len(clause) && s.isFalse(clause[other]) {
				other++
			}
			if other < len(clause) {
				clause[1], clause[other] = clause[other], clause[1]
				s.watch(clause[1], clause)
				last := len(*clauses) - 1
				(*clauses)[i] = (*clauses)[last]
				*clauses = (*clauses)[:last]
			} else if s.isFalse(clause[0]) {
				return false
			} else {
				s.assign(clause[0])
				i++
			}
		}
	}
	return true
}

func (s *Solver) solve(order []int) bool {
	first := slices.IndexFunc(order, func(v int) bool { return s.values[v] == 0 })
	if first < 0 {
		return true
	}
	for _, literal := range []int{order[first], -order[first]} {
		mark := len(s.trail)
		s.decisions++
		s.assign(literal)
		if s.propagate(mark) && s.solve(order) {
			return true
		}
		for _, undone := range s.trail[mark:] {
			s.values[abs(undone)] = 0
		}
		s.trail = s.trail[:mark]
	}
	return false
}

func main() {
	variables, _ := strconv.Atoi(os.Args[1])
	satisfiable, decisions := 0, 0
	for range 20 {
		solver := Solver{values: make([]int8, variables+1), watchers: make([][]Clause, 2*variables+2)}
		uses := make([]int, variables+1)
		for range variables * 426 / 100 {
			clause := randomClause(variables)
			solver.watch(clause[0], clause)
			solver.watch(clause[1], clause)
			for _, literal := range clause {
				uses[abs(literal)]++
			}
		}
		order := make([]int, variables)
		for i := range order {
			order[i] = i + 1
		}
		slices.SortStableFunc(order, func(a, b int) int { return uses[b] - uses[a] })
		if solver.solve(order) {
			satisfiable++
		}
		decisions += solver.decisions
	}
	fmt.Println("satisfiable", satisfiable, "decisions", decisions)
}
