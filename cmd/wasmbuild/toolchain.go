package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const goVersion = "go1.27.5"

// buildEnv fixes every setting that changes the output, whatever the caller's environment holds.
var buildEnv = []string{
	"GOEXPERIMENT=simd", "GOOS=js", "GOARCH=wasm", "GOWASM=satconv,signext",
	"GOFLAGS=-mod=readonly", "GOWORK=off", "GOFIPS140=off", "CGO_ENABLED=0",
}

// findToolchain returns the root of the pinned Go release, which the go command fetches if need be.
func findToolchain(source string) (string, error) {
	env := exec.Command("go", "env", "GOROOT")
	env.Dir, env.Stderr = source, os.Stderr
	env.Env = append(os.Environ(), "GOTOOLCHAIN="+goVersion, "GOEXPERIMENT=none", "GOFLAGS=-mod=readonly", "GOWORK=off")
	root, err := env.Output()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", goVersion, err)
	}
	return strings.TrimSpace(string(root)), nil
}

func goBuild(goRoot, source, output string) *exec.Cmd {
	build := exec.Command(filepath.Join(goRoot, "bin", "go"),
		"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", output)
	build.Dir, build.Stderr = source, os.Stderr
	build.Env = append(append(os.Environ(), buildEnv...), "GOTOOLCHAIN=local", "GOROOT="+goRoot)
	return build
}

// fixedVectors stands in for the file of package simd that reads GODEBUG to choose a vector width. Wasm has one
// width, and the file's error messages would bring in fmt, os and reflect: a fifth of the browser module.
const fixedVectors = `package simd

func VectorBitSize() int                 { return 128 }
func Emulated() bool                     { return false }
func HasHardwareCarrylessMultiply() bool { return false }
`

// noSettings stands in for the file through which package crypto/sha3 reads GODEBUG, which a page cannot set.
const noSettings = `package godebug

func Value(string) string { return "" }
`

// standIns are keyed by the file of the standard library that each replaces.
var standIns = map[string]string{
	"simd/midway_common.go":                          fixedVectors,
	"crypto/internal/fips140deps/godebug/godebug.go": noSettings,
}

// shrink sets up a build for size. It suits only a program that needs no other Go module.
func shrink(build *exec.Cmd, goRoot, scratch string) error {
	overlay, files := filepath.Join(scratch, "overlay.json"), map[string]string{}
	for original, content := range standIns {
		standIn := filepath.Join(scratch, filepath.Base(original))
		if err := os.WriteFile(standIn, []byte(content), 0o644); err != nil {
			return err
		}
		files[filepath.Join(goRoot, "src", original)] = standIn
	}
	replace, err := json.Marshal(map[string]any{"Replace": files})
	if err != nil {
		return err
	}
	// Little time is spent in the runtime, so its inlined copies only add bytes.
	build.Args = append(build.Args, "-overlay", overlay, "-gcflags=runtime=-l")
	// An overlay cannot cover the module cache, which is where a fetched toolchain lies.
	build.Env = append(build.Env, "GOMODCACHE="+filepath.Join(scratch, "modules"), "GOPROXY=off")
	return os.WriteFile(overlay, replace, 0o644)
}
