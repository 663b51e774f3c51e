// Command release gathers the third-party notices of a release, which GoReleaser packs as goreleaser.yaml says.
//
//	go run ./tools/release OUT GOOS GOARCH PACKAGE [FILE...]
//
// It writes to OUT the licences of all that is linked into the package, and then the files.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(third.party.)?(licen[cs]e|copying|copyright|notice|patents)`)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) < 4 {
		return errors.New("the arguments are OUT GOOS GOARCH PACKAGE [FILE...]")
	}
	modules, err := linkedModules([]string{"GOOS=" + args[1], "GOARCH=" + args[2]}, args[3])
	if err != nil {
		return err
	}
	notices := bytes.NewBufferString("faceveil includes the following software, under the terms given here.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if err := modules[name].writeNotices(notices, name); err != nil {
			return err
		}
	}
	for _, name := range args[4:] {
		more, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		notices.Write(more)
	}
	return os.WriteFile(args[0], notices.Bytes(), 0o644)
}

func goOutput(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	text, err := cmd.Output()
	return strings.TrimSpace(string(text)), err
}

// A module's licences lie in its root, or in a folder between that and a linked package.
type module struct {
	files   fs.FS
	folders []string
}

func linkedModules(env []string, pkg string) (map[string]module, error) {
	goRoot, err := goOutput(env, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
	packages, err := goOutput(env, "list", "-deps", "-f", format, pkg)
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
