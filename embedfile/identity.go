package embedfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

var (
	noLabel   = regexp.MustCompile(`^(|#?N/A|n/a|NA|NaN|nan|null|NULL|None|\\N)$`)    // in this case only: Na and Nan are names
	typeset   = strings.NewReplacer("’", "'", "‘", "'", "–", "-", "‐", "-", "‑", "-") // by a word processor
	splitName = regexp.MustCompile(`(?i)^(train|training|test|val|valid|validation|gallery|probes?)$`)
)

// identitiesOf takes the person out of each label. It refuses "Ann" beside "ann": were they one person, their pairs
// would count as false matches.
func (o Options) identitiesOf(labels []string, rows int) ([]string, error) {
	if len(labels) != rows {
		return nil, fmt.Errorf("%d labels for %d embeddings%s", len(labels), rows, identityHint)
	}
	paths, depth := make([][]string, len(labels)), 0
	for i, label := range labels {
		paths[i] = foldersOf(label)
		if depth = max(depth, len(paths[i])); noLabel.MatchString(visible(label)) || depth > maxDepth {
			return nil, fmt.Errorf("label %d is empty, marks a missing value, or has over %d folders; correct it%s", i+1, maxDepth, identityHint)
		}
	}
	names := func(levels ...int) (names []string) {
		for _, path := range paths {
			names = append(names, strings.Join(pick(path, levels...), "/"))
		}
		return names
	}
	levels := findColumns(cmp.Or(o.IdentityFolder, fmt.Sprint("1-", depth)), nil, depth)
	if levels == nil {
		return nil, fmt.Errorf("--identity-folder must be a number from 1 to %d, or a range of them", depth)
	} else if o.IdentityFolder == "" {
		// Folders that all labels share say nothing. The others have one reading if they group the rows alike.
		levels = prefer(levels, func(level int) bool { return distinct(names(level)) > 1 })
		last := names(levels[len(levels)-1])
		onlySplits := !slices.ContainsFunc(last, func(name string) bool { return !splitName.MatchString(name) })
		if onlySplits || slices.ContainsFunc(levels, func(level int) bool { return !groupAlike(names(level), last) }) {
			return nil, fmt.Errorf("the labels' paths do not show which folder is the person, as with person/video/frame and train/person/file\n"+
				"hint: --identity-folder gives its number: %d for %.40q in the first label, and so on", levels[0]+1, names(levels[0])[0])
		}
		levels = levels[len(levels)-1:]
	}
	identities, seen := names(levels...), map[string]int{}
	for i, identity := range identities {
		if identity == "" {
			return nil, fmt.Errorf("label %d has no identity before its slash", i+1)
		} else if earlier, known := seen[folded(identity)]; known && identities[earlier] != identity {
			return nil, fmt.Errorf("labels %d and %d differ only in letter case; spell one person alike, or two people apart", earlier+1, i+1)
		}
		seen[folded(identity)] = i
	}
	return identities, nil
}

// foldersOf drops the sample, so that the paths of photos serve as labels. A label without a slash is its own folder.
func foldersOf(label string) []string {
	parts := strings.Split(strings.ReplaceAll(label, `\`, "/"), "/")
	for i, part := range parts {
		parts[i] = visible(part)
	}
	return parts[:max(1, len(parts)-1)]
}

// visible is the one spelling of all that look the same: names of folders on the Mac have their accents apart,
// and text from a web page has spaces that do not break, or have no width.
func visible(text string) string {
	if !utf8.ValidString(text) { // under any code page, different names stay different
		text, _ = charmap.Windows1252.NewDecoder().String(text)
	}
	return strings.Join(strings.Fields(norm.NFKC.String(strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, typeset.Replace(text)))), " ")
}

func folded(text string) string { return strings.ToLower(visible(text)) }

func distinct(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }

// groupAlike reports whether two ways to name the rows put the same ones together.
func groupAlike(a, b []string) bool {
	pairs := map[[2]string]bool{}
	for i := range a {
		pairs[[2]string{a[i], b[i]}] = true
	}
	return len(pairs) == distinct(a) && len(pairs) == distinct(b)
}
