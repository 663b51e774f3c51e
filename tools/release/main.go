// Command release writes what `make dist` ships: the binaries' archives, the npm tarball, the Worker and their
// checksums. It runs in the root of the checkout, after `make web`.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// webNotices is written by the web build, beside the assets that the binary embeds.
const webNotices = "cmd/faceveil/internal/demo/site/faceveil/" + noticesName

func main() {
	out := flag.String("o", "dist", "the folder to write to; the arguments are platforms, such as linux/amd64")
	flag.Parse()
	if err := run(*out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(2)
	}
}

// A release is named after the npm package's version, the only one that the source holds.
type release struct {
	version, out, scratch string
	webNotices            []byte
	checksums             bytes.Buffer
}

func run(out string, platforms []string) (err error) {
	if len(platforms) == 0 {
		return errors.New("name at least one platform, such as linux/amd64")
	}
	var r release
	if r.webNotices, err = os.ReadFile(webNotices); err != nil {
		return fmt.Errorf("%w\nhint: run `make web` first", err)
	}
	if r.version, err = readVersion(); err != nil {
		return err
	}
	if r.out, err = filepath.Abs(out); err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp("", "faceveil-release"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	for _, platform := range platforms {
		if err := r.binary(platform); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	if err := errors.Join(r.worker(), r.npmPackage()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), r.checksums.Bytes(), 0o644)
}

func readVersion() (string, error) {
	text, err := os.ReadFile("web/package.json")
	if err != nil {
		return "", err
	}
	var manifest struct{ Version string }
	err = json.Unmarshal(text, &manifest)
	return manifest.Version, err
}

func (r *release) binary(platform string) error {
	system, arch, ok := strings.Cut(platform, "/")
	if !ok {
		return errors.New("a platform is written as in linux/amd64")
	}
	const pkg = "./cmd/faceveil"
	dir := r.stage(system + "-" + arch)
	// The oldest processors of each kind must run it, whatever the builder's own settings.
	env := []string{"GOOS=" + system, "GOARCH=" + arch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off"}
	_, err := output(env, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version=v"+r.version,
		"-o", dir+string(filepath.Separator), pkg)
	if err != nil {
		return err
	}
	if err := writeLicences(dir, env, pkg, r.webNotices); err != nil {
		return err
	}
	if system == "windows" {
		return r.archive(dir, ".zip", writeZip)
	}
	return r.archive(dir, ".tar.gz", writeTarball)
}

func (r *release) worker() error {
	dir := r.stage("worker")
	if _, err := output(nil, "go", "run", "./cmd/wasmbuild", "-o", dir, "worker"); err != nil {
		return err
	}
	if err := writeLicences(dir, []string{"GOOS=js", "GOARCH=wasm"}, "./wasm/worker", nil); err != nil {
		return err
	}
	return r.archive(dir, ".tar.gz", writeTarball)
}

func (r *release) npmPackage() error {
	name, err := output(nil, "npm", "pack", "./web", "--loglevel=error", "--ignore-scripts", "--pack-destination", r.out)
	if err != nil {
		return err
	}
	return r.record(name)
}

// stage names the folder that an archive unpacks to.
func (r *release) stage(kind string) string {
	return filepath.Join(r.scratch, "faceveil-"+r.version+"-"+kind)
}

func (r *release) archive(dir, extension string, write archiver) error {
	name := filepath.Base(dir) + extension
	if err := pack(dir, filepath.Join(r.out, name), write); err != nil {
		return err
	}
	return r.record(name)
}

// record adds a finished file to the checksums, in the form that `sha256sum -c` reads.
func (r *release) record(name string) error {
	content, err := os.ReadFile(filepath.Join(r.out, name))
	if err != nil {
		return err
	}
	fmt.Fprintf(&r.checksums, "%x  %s\n", sha256.Sum256(content), name)
	fmt.Printf("%-40s %5.1f MB\n", name, float64(len(content))/1e6)
	return nil
}

func output(env []string, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return strings.TrimSpace(string(text)), nil
}
