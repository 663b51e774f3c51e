package embedfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// series is a set of columns or members named by one stem and a number: "0", "1", … or "e0", "e1", ….
type series struct {
	places []int // where they stand, in the order of their numbers
	first  int   // the lowest number
	rising bool  // the numbers only go up from left to right
	err    error // a number is missing or repeated
}

// findSeries returns the longest series among the names, or nil if none has two members.
func findSeries(names []string) *series {
	numbers := make([]int, len(names))
	byStem := map[string][]int{}
	var longest []int
	for place, name := range names {
		name = strings.TrimRight(strings.TrimSpace(name), "])")
		stem := strings.TrimRight(name, "0123456789")
		number, err := strconv.Atoi(name[len(stem):])
		if _, isValue := parseNumber(name); err != nil || isValue && stem != "" {
			continue
		}
		stem = strings.ToLower(stem)
		numbers[place] = number
		if byStem[stem] = append(byStem[stem], place); len(byStem[stem]) > len(longest) {
			longest = byStem[stem]
		}
	}
	if len(longest) < 2 {
		return nil
	}
	rising := true
	for i, place := range longest[1:] {
		rising = rising && numbers[place] > numbers[longest[i]]
	}
	slices.SortStableFunc(longest, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	s := &series{places: longest, first: numbers[longest[0]], rising: rising}
	for i, place := range longest {
		if want := min(s.first, 1) + i; numbers[place] != want {
			s.err = fmt.Errorf("among the numbered names, number %d is missing or its predecessor repeats", want)
			break
		}
	}
	return s
}
