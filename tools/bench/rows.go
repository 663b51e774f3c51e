package main

import (
	"slices"
	"strings"

	"github.com/faceveil/faceveil/core"
)

var (
	peers        = suite{}
	library      = suite{pkg: "./core", cores: 1, benchtime: "10ms", runs: 10}
	plainLibrary = suite{pkg: "./core", cores: 1, benchtime: "10ms", runs: 10, plain: true}
	readers      = suite{pkg: "./embedfile", cores: 1, benchtime: "50ms", runs: 3}
	fingerprints = suite{pkg: "./fingerprint", cores: 1, benchtime: "100ms", runs: 3}
	evaluation   = suite{pkg: "./eval", cores: 2, benchtime: "1x", runs: 1}
	attacks      = suite{pkg: "./eval/attack", cores: 2, benchtime: "1x", runs: 1}
	shortCommand = suite{pkg: "./e2e/backends", cores: 2, benchtime: "5x", runs: 3}
	longCommand  = suite{pkg: "./e2e/backends", cores: 2, benchtime: "1x", runs: 1}
	twoCores     = suite{pkg: "./e2e/backends", cores: 2, benchtime: "1x", runs: 3}
	oneCore      = suite{pkg: "./e2e/backends", cores: 1, benchtime: "1x", runs: 3}
	endToEnd     = suite{pkg: "./e2e", cores: 2, benchtime: "200ms", runs: 3}
	widget       = suite{pkg: "./e2e", cores: 2, benchtime: "3x", runs: 1}
	endToEndOnce = suite{pkg: "./e2e", cores: 2, benchtime: "1x", runs: 1}
	load         = suite{pkg: "./server", cores: 2, benchtime: "10000x", runs: 1}
	modules      = suite{pkg: "./cmd/wasmbuild", cores: 2, benchtime: "1x", runs: 1}
)

const (
	usualDim, paperDim = 512, 1024
	// goal is how many times faster than its peer a path should be, unless it has a target of its own.
	goal = 2

	oneCall, batched, setUp = "numpy, one call", "numpy, batched", "numpy's set-up"
)

var dims = []int{128, 299, usualDim, paperDim, 4096}

func isDefault(scheme string) bool { return scheme == core.Scheme{}.Name() }

// isHeadline reports whether a profile is the one that has targets of its own.
func isHeadline(scheme string, dim int) bool { return isDefault(scheme) && dim == usualDim }

// hasMatrix reports whether a scheme's peer multiplies by one, and so gains from a batch.
func hasMatrix(scheme string) bool {
	_, err := core.ParseScheme(scheme + ":proj=gaussian")
	return err == nil
}

func servedSchemes() []string {
	return slices.DeleteFunc(core.SchemeNames(), func(name string) bool {
		scheme, _ := core.ParseScheme(name) // a name from that list parses
		return scheme.Baseline()
	})
}

func allRows() []row {
	return slices.Concat(libraryRows(), paperRows(), plainRows(), toolRows(), commandRows(), operatorRows(), packageRows(),
		applicationRows(), browserRows(), cameraRows(), serverRows(), workerRows())
}

// eachProfile calls add for every scheme and dimension. Only the usual profiles go through every interface.
func eachProfile(add func(scheme string, dim int, usual bool)) {
	for _, scheme := range core.SchemeNames() {
		for _, dim := range dims {
			add(scheme, dim, isDefault(scheme) || dim == usualDim)
		}
	}
}

func libraryRows() (rows []row) {
	eachProfile(func(scheme string, dim int, usual bool) {
		single, batch, cold, match := float64(goal), float64(goal), float64(goal), float64(goal)
		if isHeadline(scheme, dim) {
			single, batch, cold, match = 100, 10, 1000, 5
		}
		protect := library.time("Protect", scheme, dim)
		rows = append(rows, measure("Go", protect, "protect %s/%d", scheme, dim).
			versus(oneCall, peers.time("One", scheme, dim), single).of(scheme))
		if hasMatrix(scheme) {
			rows = append(rows, measure("Go", protect, "protect %s/%d, each of many", scheme, dim).
				versus(batched, peers.time("Batched", scheme, dim), batch).of(scheme))
		}
		if usual {
			rows = append(rows, measure("Go", library.time("KeyToFirstTemplate", scheme, dim), "key to first template %s/%d", scheme, dim).
				versus(setUp, peers.time("SetUp", scheme, dim), cold).of(scheme))
		}
		if dim == usualDim {
			rows = append(rows,
				measure("Go", library.time("Match", scheme, dim), "match %s/%d", scheme, dim).
					versus("faiss or numpy", peers.time("Match", scheme, dim), match).of(scheme),
				measure("Go", library.metric("allocs/op", "Protect", scheme, dim), "allocations of protect %s/%d", scheme, dim).
					atMost(1).of(scheme))
		}
	})
	return rows
}

// paperRows are the papers' own size, and their dense matrices, which have no target.
func paperRows() (rows []row) {
	for _, scheme := range []string{"cosine", "euclidean:k=10000"} {
		rows = append(rows, measure("Go", library.time("Protect", scheme, paperDim), "protect %s/%d, the paper's size", scheme, paperDim).
			versus(oneCall, peers.time("One", scheme, paperDim), 50))
	}
	for _, scheme := range []string{"cosine:proj=gaussian", "euclidean:k=10000,proj=gaussian", "grp:proj=gaussian"} {
		peer := strings.TrimRight(strings.TrimSuffix(scheme, "proj=gaussian"), ":,")
		for _, dim := range dims {
			rows = append(rows, measure("Go", library.time("Protect", scheme, dim), "protect %s/%d", scheme, dim).
				versus(oneCall, peers.time("One", peer, dim), 0))
		}
		rows = append(rows,
			measure("Go", library.time("Protect", scheme, paperDim), "protect %s/%d, each of many", scheme, paperDim).
				versus(batched, peers.time("Batched", peer, paperDim), 0),
			measure("Go", library.time("KeyToFirstTemplate", scheme, paperDim), "key to first template %s/%d", scheme, paperDim).
				versus(setUp, peers.time("SetUp", peer, paperDim), 0))
	}
	return rows
}

func plainRows() (rows []row) {
	const path = "Go, plain"
	eachProfile(func(scheme string, dim int, usual bool) {
		target := float64(goal)
		if isHeadline(scheme, dim) {
			target = 30
		}
		if usual {
			rows = append(rows, measure(path, plainLibrary.time("Protect", scheme, dim), "protect %s/%d", scheme, dim).
				versus(oneCall, peers.time("One", scheme, dim), target).of(scheme))
		}
	})
	return append(rows,
		measure(path, plainLibrary.time("Protect", "cosine:proj=gaussian", paperDim), "protect cosine:proj=gaussian/%d", paperDim).
			versus(oneCall, peers.time("One", "cosine", paperDim), 0),
		measure(path, plainLibrary.time("Match", "sign", usualDim), "match sign/%d", usualDim).
			versus("faiss", peers.time("Match", "sign", usualDim), goal))
}

func toolRows() (rows []row) {
	for _, form := range []string{"npy32", "csv", "jsonl"} {
		rows = append(rows, measure("Go", readers.metric("ns/row", "Scan", form), "read a row of 512 values, %s", form).
			versus("numpy", peers.time("Read", form), goal))
	}
	return append(rows,
		measure("Go", fingerprints.time("Print", 50), "fingerprint: embed 50 minutiae").atMost(2*millisecond),
		measure("Go", fingerprints.time("Print", 255), "fingerprint: embed 255 minutiae").atMost(2*millisecond),
		measure("Go", fingerprints.time("Embed", 300), "fingerprint: embed against 300 prints").atMost(20*millisecond),
		measure("Go", fingerprints.time("Embed", 3000), "fingerprint: embed against 3,000 prints").atMost(200*millisecond),
		measure("Go", fingerprints.time("ReadModel", 300), "fingerprint: read a model of 300 prints"),
		measure("Go", fingerprints.time("Train", 300), "fingerprint: train on 300 prints"),
		measure("Go", evaluation.time("AllPairsOfLFW"), "evaluate all pairs of LFW").atMost(10*second),
		measure("Go", attacks.time("Run"), "attack every scheme on LFW").atMost(60*second))
}

func commandRows() (rows []row) {
	const path, python = "Command", "starting numpy"
	eachProfile(func(scheme string, dim int, usual bool) {
		if !usual {
			return
		}
		stream := twoCores
		if !isHeadline(scheme, dim) {
			stream = longCommand
		}
		rows = append(rows,
			measure(path, shortCommand.time("ProtectOne", scheme, dim), "protect %s/%d, one row", scheme, dim).
				versus(python, peers.time("Start"), goal).of(scheme),
			measure(path, stream.metric("ns/row", "ProtectMany", scheme, dim), "protect %s/%d, each of 100,000 rows", scheme, dim).
				versus("the library", library.time("Protect", scheme, dim), 0.5).of(scheme),
			measure(path, stream.metric("peak-bytes", "ProtectMany", scheme, dim), "protect %s/%d, memory for 100,000 rows", scheme, dim).
				atMost(100*megabyte).of(scheme))
	})
	rows = append(rows, measure(path, oneCore.metric("ns/row", "ProtectMany", "sign", usualDim), "protect sign/512, each of 100,000 rows, one core").
		versus("the library", library.time("Protect", "sign", usualDim), 0.5))
	for _, command := range []string{"match", "enroll", "verify"} {
		rows = append(rows, measure(path, shortCommand.time("Command", command), "%s", command).versus(python, peers.time("Start"), goal))
	}
	rows = append(rows,
		measure(path, widget.time("PhotoTool", "start"), "faceveil-embed, one photo"),
		measure(path, widget.time("PhotoTool", "small"), "faceveil-embed, each further photo of 384 × 288"),
		measure(path, widget.time("PhotoTool", "large"), "faceveil-embed, each further photo of 12 megapixels"))
	for _, command := range []string{"eval", "calibrate"} {
		rows = append(rows,
			measure(path, longCommand.time("AllPairs", command), "%s, 87.5 million pairs", command).atMost(10*second),
			measure(path, longCommand.metric("peak-bytes", "AllPairs", command), "%s, memory for 87.5 million pairs", command).atMost(500*megabyte))
	}
	return rows
}

// packageRows are the npm package's calls outside a browser.
func packageRows() (rows []row) {
	for _, runtime := range []string{"Node", "workerd"} {
		rows = append(rows,
			measure(runtime, endToEndOnce.time("Runtimes", runtime, "protect"), "protect sign/512").atMost(50*microsecond),
			measure(runtime, endToEndOnce.time("Runtimes", runtime, "match"), "match sign/512, from text"),
			measure(runtime, endToEndOnce.time("Runtimes", runtime, "first"), "new instance to first template sign/512"))
	}
	return rows
}

func browserRows() (rows []row) {
	const path = "Chromium"
	eachProfile(func(scheme string, dim int, usual bool) {
		if !usual {
			return
		}
		r := measure(path, endToEnd.time("ChromiumProtect", scheme, dim), "protect %s/%d", scheme, dim)
		if isHeadline(scheme, dim) {
			rows = append(rows, r.atMost(50*microsecond))
		} else {
			rows = append(rows, r.versus(oneCall, peers.time("One", scheme, dim), goal).of(scheme))
		}
	})
	return append(rows,
		measure(path, endToEnd.time("ChromiumFirstTemplate", "sign", usualDim), "new instance to first template sign/512").
			versus(setUp, peers.time("SetUp", "sign", usualDim), goal),
		measure(path, endToEndOnce.time("ChromiumFirstTemplate", "sign", usualDim), "cold: fetch and compile, to first template").atMost(500*millisecond),
		measure(path, endToEnd.time("ChromiumSignIn", "test", usualDim), "embedding to token, sign/512").atMost(50*millisecond),
		measure(path, endToEnd.time("ChromiumSignIn", "sface", 128), "embedding to token, sface").atMost(50*millisecond),
		measure(path, endToEnd.time("ChromiumSignIn", "face-api", 128), "embedding to token, face-api").atMost(50*millisecond),
		measure(path, endToEnd.time("ChromiumPasskey", "prompted"), "embedding to token, with a passkey's prompt").atMost(50*millisecond),
		measure(path, modules.metric("gzip-bytes", "Size", "browser"), "size of the module, gzip").atMost(680*kilobyte))
}
