package chromium

import (
	"encoding/json"
	"slices"

	"github.com/chromedp/cdproto/accessibility"
)

// Accessible returns what a screen reader is told of the nodes with these roles, as "role: name (description)".
func (p *Page) Accessible(roles ...string) []string {
	p.tb.Helper()
	var lines []string
	for _, node := range Command(p, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
		if node.Ignored || !slices.Contains(roles, textOf(node.Role)) {
			continue
		}
		line := textOf(node.Role) + ": " + textOf(node.Name)
		if description := textOf(node.Description); description != "" {
			line += " (" + description + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func textOf(value *accessibility.Value) (text string) {
	if value != nil {
		_ = json.Unmarshal(value.Value, &text) // roles, names and descriptions are strings
	}
	return text
}
