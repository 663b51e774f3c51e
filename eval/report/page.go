// Package report presents measurements: tables and a progress bar for a terminal, and one HTML file with
// tables and plots that loads nothing and runs no script. All text that it is given stays text.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Page is an HTML report.
type Page struct {
	Title string
	// Lead is what a reader must not miss, the gist first. It is optional.
	Lead     []string
	Summary  []string
	Sections []Section
}

// Section is a heading with paragraphs, then tables, then plots in a grid, then text to copy.
type Section struct {
	Title  string
	Text   []string
	Tables []Table
	Plots  []Plot
	Code   string
}

//go:embed page.html
var pageSource string

// WriteHTML writes the page.
func (p Page) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"svg": Plot.svg, "color": cssColor, "prose": prose}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

var dashed = regexp.MustCompile(`\b[\d.]+(e-\d+|–[\d.]+%)|\B--[a-z]{1,12}\b`)

// prose escapes text, and keeps a browser from breaking a figure or a flag at its dash.
func prose(text string) template.HTML {
	return template.HTML(dashed.ReplaceAllString(template.HTMLEscapeString(text), `<span class="whole">$0</span>`))
}

// Save writes a report to a file, which it leaves alone if the report cannot be drawn.
func Save(path string, writeHTML func(io.Writer) error) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	var page bytes.Buffer
	if err := writeHTML(&page); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o644)
}

// CheckPath says before a long run whether its report could be saved; an empty path means no report.
// It refuses to replace anything but a web page, since a slip of the hand could name the embeddings.
func CheckPath(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("the report's folder: %w", err)
	}
	extension := strings.ToLower(filepath.Ext(path))
	if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Size() > 0 && extension != ".html" && extension != ".htm") {
		return fmt.Errorf("%s exists and is no .html file, so the report will not replace it", path)
	}
	return nil
}
