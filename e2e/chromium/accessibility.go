package chromium

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/chromedp"
)

// Accessible returns what a screen reader is told of the nodes with these roles, as "role: name (description)".
func (p *Page) Accessible(roles ...string) []string {
	p.tb.Helper()
	var lines []string
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		tree, err := chromedp.Call(ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
		if err != nil {
			return err
		}
		for _, node := range tree.Nodes {
			if node.Ignored || !slices.Contains(roles, textOf(node.Role)) {
				continue
			}
			line := textOf(node.Role) + ": " + textOf(node.Name)
			if description := textOf(node.Description); description != "" {
				line += " (" + description + ")"
			}
			lines = append(lines, line)
		}
		return nil
	}))
	return lines
}

func textOf(value *accessibility.Value) (text string) {
	if value != nil {
		_ = json.Unmarshal(value.Value, &text) // roles, names and descriptions are strings
	}
	return text
}
