package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesName = "THIRD-PARTY-NOTICES.txt"

var licenceName = regexp.MustCompile(`(?i)^(third.party.)?(licen[cs]e|copying|copyright|notice|patents)`)

// writeLicences puts our licence into dir, and the notices of all that is linked into pkg, followed by more.
func writeLicences(dir string, env []string, pkg string, more []byte) error {
	modules, err := linkedModules(env, pkg)
	if err != nil {
		return err
	}
	notices := bytes.NewBufferString("faceveil includes the following software, under the terms given here.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if err := modules[name].writeNotices(notices, name); err != nil {
			return err
		}
	}
	notices.Write(more)
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "LICENSE"), licence, 0o644),
		os.WriteFile(filepath.Join(dir, noticesName), notices.Bytes(), 0o644),
	)
}

// A module's licences lie in its root, or in a folder between that and a linked package.
type module struct {
	files   fs.FS
	folders []string
}

func linkedModules(env []string, pkg string) (map[string]module, error) {
	goRoot, err := output(env, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	packages, err := output(env, "go", "list", "-deps", "-f", format, pkg)
	if err != nil {
		return nil, err
	}
	modules := map[string]module{"Go": {os.DirFS(goRoot), []string{"."}}}
	for line := range strings.Lines(packages) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		name, root, dir := fields[0], fields[1], fields[2]
		folders := append(modules[name].folders, ".")
		for ; dir != root; dir = filepath.Dir(dir) {
			folders = append(folders, filepath.ToSlash(dir[len(root)+1:]))
		}
		modules[name] = module{os.DirFS(root), folders}
	}
	return modules, nil
}

func (m module) writeNotices(notices *bytes.Buffer, title string) error {
	before := notices.Len()
	add := func(name string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() || path.Ext(name) == ".go" {
			return err
		}
		text, err := fs.ReadFile(m.files, name)
		fmt.Fprintf(notices, "\n======== %s: %s\n\n%s\n", title, name, bytes.TrimSpace(text))
		return err
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(m.folders))) {
		entries, err := fs.ReadDir(m.files, folder)
		if err != nil {
			return err
		}
		for _, found := range entries {
			if !licenceName.MatchString(found.Name()) {
				continue
			}
			// Some modules keep a folder of licences.
			if err := fs.WalkDir(m.files, path.Join(folder, found.Name()), add); err != nil {
				return err
			}
		}
	}
	if notices.Len() == before {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped", title)
	}
	return nil
}
