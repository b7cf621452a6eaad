// The DeltaBlue solver keeps constraints satisfied as they come and go, in SIZE chains and SIZE projections.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

const (
	weakest = iota
	normal
	strong
	preferred
	required
)

type Rule int

const (
	Stay Rule = iota
	Edit
	Equal
	Scale
)

type Variable struct {
	value        int
	constraints  []*Constraint
	determinedBy *Constraint
	walkStrength int  // that of the weakest constraint upstream
	stays        bool // no edit reaches it
	mark         int
}

func newVariable(value int) *Variable { return &Variable{value: value, stays: true} }

type Constraint struct {
	rule              Rule
	strength          int
	variables, inputs []*Variable
	output            *Variable // one of the first two variables, or nil while it is not satisfied
}

func (c *Constraint) chooseOutput(mark int) {
	var best *Variable
	for _, v := range c.variables[:min(2, len(c.variables))] {
		if v.mark != mark && v.walkStrength < c.strength && (best == nil || v.walkStrength <= best.walkStrength) {
			best = v
		}
	}
	c.output, c.inputs = best, c.inputs[:0]
	for _, v := range c.variables {
		if best != nil && v != best {
			c.inputs = append(c.inputs, v)
		}
	}
}

func (c *Constraint) execute() {
	switch c.rule {
	case Equal:
		c.output.value = c.inputs[0].value
	case Scale:
		input, scale, offset := c.inputs[0].value, c.inputs[1].value, c.inputs[2].value
		if c.output == c.variables[1] {
			c.output.value = input*scale + offset
		} else {
			c.output.value = (input - offset) / scale
		}
	}
}

func (c *Constraint) recalculate() {
	strength, stays := c.strength, c.rule != Edit
	if len(c.inputs) > 0 {
		strength = min(strength, c.inputs[0].walkStrength)
	}
	for _, input := range c.inputs {
		stays = stays && input.stays
	}
	c.output.walkStrength, c.output.stays = strength, stays
	if stays {
		c.execute()
	}
}

// appendReaders adds the satisfied constraints that read its output.
func (c *Constraint) appendReaders(todo []*Constraint) []*Constraint {
	for _, other := range c.output.constraints {
		if other.output != nil && other != c {
			todo = append(todo, other)
		}
	}
	return todo
}

func pop[T any](list *[]T) T {
	last := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return last
}

type Planner struct{ mark int }

func (p *Planner) add(rule Rule, strength int, variables ...*Variable) *Constraint {
	c := &Constraint{rule: rule, strength: strength, variables: variables}
	for _, v := range variables {
		v.constraints = append(v.constraints, c)
	}
	p.enforce(c)
	return c
}

func (p *Planner) enforce(c *Constraint) {
	p.mark++
	for c != nil {
		c = p.satisfy(c)
	}
}

// satisfy gives the constraint that had to give way.
func (p *Planner) satisfy(c *Constraint) *Constraint {
	if c.chooseOutput(p.mark); c.output == nil {
		return nil
	}
	for _, input := range c.inputs {
		input.mark = p.mark
	}
	overridden := c.output.determinedBy
	if overridden != nil {
		overridden.output = nil
	}
	c.output.determinedBy = c
	for todo := []*Constraint{c}; len(todo) > 0; {
		next := pop(&todo)
		if next.output.mark == p.mark {
			panic("a cycle")
		}
		next.recalculate()
		todo = next.appendReaders(todo)
	}
	c.output.mark = p.mark
	return overridden
}

func (p *Planner) remove(c *Constraint) {
	for _, v := range c.variables {
		v.constraints = slices.DeleteFunc(v.constraints, func(other *Constraint) bool { return other == c })
	}
	if c.output == nil {
		return
	}
	c.output.determinedBy, c.output.walkStrength, c.output.stays = nil, weakest, true
	var unsatisfied []*Constraint
	for todo := []*Variable{c.output}; len(todo) > 0; {
		v := pop(&todo)
		for _, other := range v.constraints {
			if other.output == nil {
				unsatisfied = append(unsatisfied, other)
			} else if other.output != v {
				other.recalculate()
				todo = append(todo, other.output)
			}
		}
	}
	for strength := required; strength >= weakest; strength-- {
		for _, other := range unsatisfied {
			if other.strength == strength {
				p.enforce(other)
			}
		}
	}
}

// plan gives the constraints to execute, in order, when the edited variable has changed.
func (p *Planner) plan(edit *Constraint) (plan []*Constraint) {
	p.mark++
	isUnknown := func(v *Variable) bool { return v.mark != p.mark && !v.stays }
	for todo := []*Constraint{edit}; len(todo) > 0; {
		next := pop(&todo)
		if next.output != nil && next.output.mark != p.mark && !slices.ContainsFunc(next.inputs, isUnknown) {
			plan = append(plan, next)
			next.output.mark = p.mark
			todo = next.appendReaders(todo)
		}
	}
	return plan
}

// drag moves a variable up to a value in some steps, as a mouse would.
func (p *Planner) drag(v *Variable, value, steps int) {
	edit := p.add(Edit, preferred, v)
	plan := p.plan(edit)
	for left := steps - 1; left >= 0; left-- {
		v.value = value - left
		for _, c := range plan {
			c.execute()
		}
	}
	p.remove(edit)
}

func chain(n int) int {
	var planner Planner
	first := newVariable(0)
	last := first
	for range n {
		next := newVariable(0)
		planner.add(Equal, required, last, next)
		last = next
	}
	planner.add(Stay, strong, last)
	planner.drag(first, 100+n, 100)
	return last.value
}

func projection(n int) (total int) {
	var planner Planner
	scale, offset := newVariable(10), newVariable(1000)
	sources, targets := make([]*Variable, n), make([]*Variable, n)
	for i := range n {
		sources[i], targets[i] = newVariable(i), newVariable(i)
		planner.add(Stay, normal, sources[i])
		planner.add(Scale, required, sources[i], targets[i], scale, offset)
	}
	planner.drag(sources[0], 17, 10)
	planner.drag(targets[1], 1050, 10)
	planner.drag(scale, 15, 10)
	planner.drag(offset, 2000, 10)
	for _, target := range targets {
		total += target.value
	}
	return total
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	chains, projections := 0, 0
	for round := range rounds {
		chains += chain(5 + round%100)
		projections += projection(5 + round%100)
	}
	fmt.Println("chains", chains, "projections", projections)
}
