package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
)

const peersPrefix = "build/peers"

// findPython returns an interpreter with numpy and faiss, and installs one if $PYTHON names none.
var findPython = sync.OnceValues(func() (string, error) {
	const installed = peersPrefix + "/bin/python"
	chosen := os.Getenv("PYTHON")
	for _, python := range []string{cmp.Or(chosen, installed), cmp.Or(chosen, "python3")} {
		if exec.Command(python, "-c", "import numpy, faiss").Run() == nil {
			return python, nil
		}
	}
	if _, err := exec.LookPath("micromamba"); err != nil || chosen != "" {
		return "", errors.New(cmp.Or(chosen, "python3") + " cannot import numpy and faiss, which are the peers\n" +
			"hint: python3 -m venv " + peersPrefix + " && " + peersPrefix + "/bin/pip install numpy faiss-cpu, and leave PYTHON unset")
	}
	fmt.Fprintln(os.Stderr, "installing numpy and faiss into", peersPrefix)
	install := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", "./"+peersPrefix,
		"--override-channels", "--channel", "conda-forge", "python", "numpy", "faiss-cpu")
	install.Stdout, install.Stderr = os.Stderr, os.Stderr
	if err := install.Run(); err != nil {
		return "", fmt.Errorf("micromamba: %w", err)
	}
	return installed, nil
})
