package embedfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/faceveil/faceveil/internal/textfile"
)

const labelsAdvice = "write one line a row: the identity, optionally followed by /sample"

// labelsHeader is a first line that names the column.
var labelsHeader = regexp.MustCompile(`(?i)^(#.*|0|labels?|names?|ids?|identity|identities|person|people|subject|class|identity/sample)$`)

// ReadLabeled returns the embeddings of one file and the identity of each from another, which has one line
// a row: the identity, optionally followed by "/sample".
func ReadLabeled(embeddingsPath, labelsPath string) (embeddings [][]float32, identities []string, err error) {
	if embeddingsPath == "-" && labelsPath == "-" {
		return nil, nil, errors.New("the embeddings and the labels cannot both come from standard input")
	}
	if embeddings, err = ReadAll(embeddingsPath); err != nil {
		return nil, nil, err
	}
	err = textfile.With(labelsPath, func(r io.Reader) (err error) {
		identities, err = readLabels(r, len(embeddings))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return embeddings, identities, nil
}

func readLabels(r io.Reader, rows int) ([]string, error) {
	var labels []string
	lines := bufio.NewScanner(returnsAsNewlines{textfile.Decode(r)})
	for lines.Scan() {
		label := strings.TrimSpace(strings.Trim(lines.Text(), "\" \t,;"))
		switch {
		case strings.ContainsRune(label, 0):
			return nil, fmt.Errorf("label %d is binary data; labels are text, one a line", len(labels)+1)
		case label != "" && len(labels) > 2*rows:
			return nil, fmt.Errorf("more than %d labels for %d embeddings; %s", 2*rows, rows, labelsAdvice)
		case label != "":
			labels = append(labels, label)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("label %d is longer than %d bytes; %s", len(labels)+1, bufio.MaxScanTokenSize, labelsAdvice)
	} else if err != nil {
		return nil, err
	}
	// A first line that is also somebody's label is a label, and the count is simply wrong.
	if len(labels) > 1 && labelsHeader.MatchString(labels[0]) && identityOf(labels[1]) != labels[0] {
		if len(labels) == rows+1 {
			labels = labels[1:]
		} else if len(labels) == rows && headsColumn(labels) {
			return nil, fmt.Errorf("the first line looks like a header, which leaves %d labels for %d embeddings; %s", rows-1, rows, labelsAdvice)
		}
	}
	if len(labels) != rows {
		return nil, fmt.Errorf("%d labels for %d embeddings; %s", len(labels), rows, labelsAdvice)
	}
	return identitiesOf(labels)
}

// headsColumn reports whether a first line that could be a header is neither a number nor a later row's identity.
func headsColumn(labels []string) bool {
	first := labels[0]
	return first != "0" && !slices.ContainsFunc(labels[1:], func(label string) bool {
		return identityOf(label) == first || first[0] == '#' && label[0] == '#'
	})
}

// identitiesOf refuses "Ann" beside "ann": were they one person, their pairs would count as false matches.
func identitiesOf(labels []string) ([]string, error) {
	identities, seen := make([]string, len(labels)), map[string]int{}
	for i, label := range labels {
		if identities[i] = identityOf(label); identities[i] == "" {
			return nil, fmt.Errorf("label %d has no identity before its slash", i+1)
		}
		folded := foldCase(identities[i])
		if earlier, known := seen[folded]; known && identities[earlier] != identities[i] {
			return nil, fmt.Errorf("labels %d and %d differ only in letter case; spell one person alike, or two people apart", earlier+1, i+1)
		}
		seen[folded] = i
	}
	return identities, nil
}

func foldCase(text string) string {
	if !utf8.ValidString(text) { // the letters of a legacy code page would all fold to one
		return text
	}
	return strings.ToLower(text)
}

// identityOf drops the sample. Cutting at the last slash lets the paths of photos serve as labels.
func identityOf(label string) string {
	if cut := strings.LastIndexAny(label, `/\`); cut >= 0 {
		return strings.TrimSpace(label[:cut])
	}
	return label
}
