package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/core"
)

// version is set by the linker in a release. Any other build has what the go command recorded.
var version string

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and which kernel is in use",
		Long: `Print the version, and which kernel is in use: "simd" with the vector width in bits, or "plain",
as after a go install. The kernel changes the speed, never a template or a score.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if info, ok := debug.ReadBuildInfo(); ok && version == "" {
				version = info.Main.Version
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "faceveil %s\nkernel: %s\nbuild: %s %s/%s\n",
				version, core.Kernel(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
