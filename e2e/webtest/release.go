package webtest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// firstRelease is the commit of version 0.1.0.
const firstRelease = "7cfce57"

// FirstReleaseSource returns a folder with that version's files, from the checkout's history.
func FirstReleaseSource(tb testing.TB) string {
	tb.Helper()
	root, dir := Root(tb), tb.TempDir()
	if exec.Command("git", "-C", root, "cat-file", "-e", firstRelease).Run() != nil {
		tb.Skip("the checkout's history does not reach the first release")
	}
	Run(tb, root, "git", "archive", "--output", filepath.Join(dir, "source.tar"), firstRelease)
	Run(tb, dir, "tar", "xf", "source.tar")
	return dir
}

// FirstRelease builds that version, and returns its command and the folder of its npm package.
func FirstRelease(tb testing.TB) (command, dist string) {
	tb.Helper()
	dir := FirstReleaseSource(tb)
	web := filepath.Join(dir, "web")
	Run(tb, web, "npm", "ci", "--prefer-offline", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund")
	Run(tb, web, "npm", "run", "build")
	command = filepath.Join(dir, "bin", "faceveil")
	Run(tb, dir, "go", "build", "-trimpath", "-o", command, "./cmd/faceveil")
	return command, filepath.Join(web, "dist")
}
