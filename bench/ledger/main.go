// Writes SIZE payments as lines of text, reads them back, and books them to accounts that may not be overdrawn.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

type Account struct{ balance, refused int }

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func writePayments(count int) string {
	var text strings.Builder
	for range count {
		payer, payee, cents, month, day := below(500), below(500), below(50_000), 1+below(12), 1+below(28)
		fmt.Fprintf(&text, "2031-%02d-%02d,acct-%d,acct-%d,%d.%02d\n", month, day, payer, payee, cents/100, cents%100)
	}
	return text.String()
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

func main() {
	text := writePayments(number(os.Args[1]))
	accounts := map[string]*Account{}
	account := func(name string) *Account {
		found := accounts[name]
		if found == nil {
			found = &Account{balance: 100_000}
			accounts[name] = found
		}
		return found
	}
	turnover := make([]int, 13)
	for _, line := range strings.Split(strings.TrimSpace(text), "\n") {
		fields := strings.Split(line, ",")
		month := number(strings.Split(fields[0], "-")[1])
		payer, payee := account(fields[1]), account(fields[2])
		whole, fraction, _ := strings.Cut(fields[3], ".")
		if cents := number(whole)*100 + number(fraction); cents > payer.balance {
			payer.refused++
		} else {
			payer.balance -= cents
			payee.balance += cents
			turnover[month] += cents
		}
	}
	refused, richest := 0, 0
	for _, account := range accounts {
		refused, richest = refused+account.refused, max(richest, account.balance)
	}
	fmt.Println("bytes", len(text), "refused", refused, "richest", richest, "best month", slices.Max(turnover))
}
