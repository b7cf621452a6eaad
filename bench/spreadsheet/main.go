// Fills a sheet of SIZE rows with formulas, changes 50 times SIZE cells, and recalculates what depends on each.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

const columns = 12

type Address struct{ row, column int }

type (
	Formula any
	Number  float64
	Scaled  struct {
		source Address
		factor float64
	}
	Larger  struct{ a, b Address }
	Average struct{ column, from, to int }
)

type Cell struct {
	formula Formula
	value   float64
	stale   bool
	readers []Address
}

type Sheet struct {
	cells       [][columns]Cell
	stale       []Address
	evaluations int
}

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

// It reads only the 20 rows above its own, so there are no cycles.
func randomFormula(row int) Formula {
	above := func() Address { return Address{row - 1 - below(min(row, 20)), below(columns)} }
	roll := 0
	if row > 0 {
		roll = below(10)
	}
	switch {
	case roll <= 3:
		return Number(below(1000))
	case roll <= 6:
		return Scaled{above(), float64(50+below(100)) / 100}
	case roll <= 8:
		return Larger{above(), above()}
	default:
		first := above()
		return Average{first.column, first.row, min(first.row+3, row)}
	}
}

func inputs(formula Formula) (found []Address) {
	switch f := formula.(type) {
	case Scaled:
		return []Address{f.source}
	case Larger:
		return []Address{f.a, f.b}
	case Average:
		for row := f.from; row < f.to; row++ {
			found = append(found, Address{row, f.column})
		}
	}
	return found
}

func (s *Sheet) cell(address Address) *Cell { return &s.cells[address.row][address.column] }

func (s *Sheet) set(address Address, formula Formula) {
	cell := s.cell(address)
	for _, input := range inputs(cell.formula) {
		source := s.cell(input)
		source.readers = slices.DeleteFunc(source.readers, func(reader Address) bool { return reader == address })
	}
	cell.formula = formula
	for _, input := range inputs(formula) {
		source := s.cell(input)
		source.readers = append(source.readers, address)
	}
	s.invalidate(address)
}

func (s *Sheet) invalidate(address Address) {
	cell := s.cell(address)
	if cell.stale {
		return
	}
	cell.stale = true
	s.stale = append(s.stale, address)
	for _, reader := range cell.readers {
		s.invalidate(reader)
	}
}

func (s *Sheet) value(address Address) float64 {
	cell := s.cell(address)
	if !cell.stale {
		return cell.value
	}
	switch f := cell.formula.(type) {
	case Number:
		cell.value = float64(f)
	case Scaled:
		cell.value = s.value(f.source) * f.factor
	case Larger:
		cell.value = max(s.value(f.a), s.value(f.b))
	case Average:
		sum := 0.0
		for row := f.from; row < f.to; row++ {
			sum += s.value(Address{row, f.column})
		}
		cell.value = sum / float64(f.to-f.from)
	}
	cell.stale = false
	s.evaluations++
	return cell.value
}

func (s *Sheet) recalculate() {
	for _, address := range s.stale {
		s.value(address)
	}
	s.stale = s.stale[:0]
}

func main() {
	rows, _ := strconv.Atoi(os.Args[1])
	sheet := Sheet{cells: make([][columns]Cell, rows)}
	for row := range rows {
		for column := range columns {
			sheet.set(Address{row, column}, randomFormula(row))
		}
	}
	sheet.recalculate()
	for range rows * 50 {
		row := below(rows)
		sheet.set(Address{row, below(columns)}, randomFormula(row))
		sheet.recalculate()
	}
	total := 0.0
	for row := range rows {
		for column := range columns {
			total += sheet.cells[row][column].value
		}
	}
	fmt.Printf("evaluations %d total %.3f\n", sheet.evaluations, total)
}
