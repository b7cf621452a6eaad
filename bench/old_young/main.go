// Keeps SIZE accounts, and 100 times as often gives a random one a new payment. Every fourth settles its account.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var state uint64 = 1

func below(bound int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state>>33) % bound
}

type payment struct {
	amount  int
	earlier *payment
}

type account struct {
	balance int
	latest  *payment
}

func settle(a *account) {
	for p := a.latest; p != nil; p = p.earlier {
		a.balance += p.amount
	}
	a.latest = nil
}

func main() {
	n, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	accounts := make([]*account, n)
	for i := range accounts {
		accounts[i] = &account{}
	}
	for step := range 100 * n {
		a := accounts[below(n)]
		a.latest = &payment{step % 100, a.latest}
		if step%4 == 0 {
			settle(a)
		}
	}
	settled, most := 0, 0
	for _, a := range accounts {
		settled += a.balance
		most = max(most, a.balance)
	}
	fmt.Println("settled", settled, "most", most)
}
