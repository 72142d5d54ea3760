package netparse

import (
	"cmp"
	"strings"
)

// CompareNatural orders names by the value of the numbers in them: Ethernet2 is before Ethernet10.
func CompareNatural(a, b string) int {
	for a != "" && b != "" {
		var textA, textB, numberA, numberB string
		textA, numberA, a = nextNumber(a)
		textB, numberB, b = nextNumber(b)
		if order := cmp.Or(strings.Compare(textA, textB), cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// nextNumber cuts s around its first number, which it returns without leading zeros.
func nextNumber(s string) (before, number, after string) {
	start := 0
	for start < len(s) && (s[start] < '0' || s[start] > '9') {
		start++
	}
	end := start
	for end < len(s) && '0' <= s[end] && s[end] <= '9' {
		end++
	}
	return s[:start], strings.TrimLeft(s[start:end], "0"), s[end:]
}
