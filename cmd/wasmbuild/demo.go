package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// buildDemo runs the web build in a copy of web/, since the module cache is read-only.
func buildDemo(source, out string, report io.Writer) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return fmt.Errorf("%w\nhint: install Node 26 or later", err)
	}
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "wasmbuild")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, sourcesOnly{os.DirFS(filepath.Join(source, "web"))}); err != nil {
		return err
	}
	env := os.Environ()
	if models := os.Getenv("FACEVEIL_MODELS"); models != "" {
		if models, err = filepath.Abs(models); err != nil {
			return err
		}
		env = append(env, "FACEVEIL_MODELS="+models)
	}
	for _, args := range [][]string{
		{"ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"},
		{"run", "build", "--", "--module", source, "--site", out},
	} {
		npm := exec.Command("npm", args...)
		npm.Dir, npm.Env, npm.Stdout, npm.Stderr = scratch, env, report, os.Stderr
		if err := npm.Run(); err != nil {
			return fmt.Errorf("npm %s: %w", args[0], err)
		}
	}
	_, err = fmt.Fprintf(report, "Now run: faceveil serve --demo --demo-assets %s\n", out)
	return err
}

// sourcesOnly hides what earlier builds left in a checkout.
type sourcesOnly struct{ fs.FS }

func (s sourcesOnly) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == "node_modules" || entry.Name() == "dist"
	}), err
}
