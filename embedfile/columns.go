package embedfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// series is a set of columns or members named by one stem and a number: "0", "1", … or "e0", "e1", ….
type series struct {
	places []int // where they stand, in the order of their numbers
	first  int   // the lowest number
	wanted bool
	err    error // a number is missing or repeated, or there is a second series
}

// findSeries returns the series with the wanted stem, or else the longest.
func findSeries(names []string, wanted string) (s series) {
	numbers, byStem := make([]int, len(names)), map[string][]int{}
	for place, name := range names {
		name = strings.ToLower(strings.TrimRight(name, "]) "))
		stem := strings.TrimRight(name, "0123456789")
		if value, isNumber := parseNumber(name); isNumber && stem != "" && value >= 0 && isWhole(value) { // a spreadsheet's "3.0" for "3"
			name, stem = fmt.Sprint(int(value)), ""
		} else if len(stem) == len(name) || isNumber && stem != "" {
			continue
		}
		numbers[place], _ = strconv.Atoi(name[len(stem):]) // past the range it is the largest, and leaves a gap
		if byStem[stem] = append(byStem[stem], place); named(stem, wanted) || len(byStem[stem]) > len(s.places) && !s.wanted {
			s.places, s.wanted = byStem[stem], named(stem, wanted)
		}
	}
	maps.DeleteFunc(byStem, func(_ string, places []int) bool { return len(places) < minPlausible })
	if len(byStem) > 1 && !s.wanted {
		s.err = errors.New("two sets of numbered names could be the embedding\nhint: --column gives what comes before the numbers of one")
	}
	slices.SortStableFunc(s.places, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	for i, place := range s.places {
		if s.first = numbers[s.places[0]]; numbers[place] != min(s.first, 1)+i && s.err == nil {
			s.err = fmt.Errorf("among the numbered names, number %d is missing or its predecessor repeats", min(s.first, 1)+i)
		}
	}
	return s
}

// findColumns returns the places, among so many, that a flag's value gives: a name, or else 3 or 3-130, counted from 1.
func findColumns(wanted string, header []string, count int) []int {
	if places := where(len(header), func(i int) bool { return named(header[i], wanted) }); places != nil {
		return places
	}
	from, to, _ := strings.Cut(wanted, "-")
	first, _ := strconv.Atoi(from) // 0 for anything else
	last, _ := strconv.Atoi(cmp.Or(to, from))
	return where(count, func(i int) bool { return first >= 1 && last <= count && i+1 >= first && i < last })
}

// where returns the places below n that fit.
func where(n int, fits func(int) bool) (places []int) {
	for i := range n {
		if fits(i) {
			places = append(places, i)
		}
	}
	return places
}

// pick gives the zero value past the end, since a record's last cells may be left off.
func pick[T any](items []T, places ...int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		if place >= 0 && place < len(items) {
			picked[i] = items[place]
		}
	}
	return picked
}

// prefer narrows the candidates to those that fit, if any do.
func prefer[T any](candidates []T, fits func(T) bool) []T {
	if places := where(len(candidates), func(i int) bool { return fits(candidates[i]) }); places != nil {
		return pick(candidates, places...)
	}
	return candidates
}
