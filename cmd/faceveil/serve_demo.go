package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/cmd/faceveil/internal/demo"
	"github.com/faceveil/faceveil/cmd/faceveil/internal/service"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// demoFlags is the part of serve that adds the example application.
type demoFlags struct {
	on     bool
	assets string
	site   demo.Site
	notice string
}

func (d *demoFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.on, "demo", false, "also serve an example application, on loopback only; it keeps nothing unless given --db")
	cmd.Flags().StringVar(&d.assets, "demo-assets", "", "the `DIR` that wasmbuild wrote the demo to, for a binary without it")
	for _, name := range []string{"admin-addr", "tls-cert", "trusted-proxy"} {
		cmd.MarkFlagsMutuallyExclusive("demo", name)
	}
}

// prepare runs before the environment's database is considered, since the demo gives a grant to anyone.
func (d *demoFlags) prepare(options *service.Options, defaultPolicies bool) (err error) {
	switch {
	case !d.on && d.assets != "":
		return errors.New("--demo-assets needs --demo")
	case !d.on:
		return nil
	case !demo.IsLoopback(options.Addr):
		return fmt.Errorf("the demo lets anyone enrol as anyone, so --addr must be loopback, such as localhost:8080, and not %s", options.Addr)
	}
	options.DB = cmp.Or(options.DB, sqlstore.Memory)
	if len(options.AdminTokens) == 0 {
		options.AdminTokens = []string{rand.Text()}
	}
	if d.site, err = demo.LoadSite(d.assets); err != nil || !defaultPolicies {
		return err
	}
	if !d.site.HasDefaultModel() {
		d.notice = demo.OlderModelNotice
		if options.Policies, err = service.LoadPolicies([]string{"face-api"}); err != nil {
			return err
		}
	}
	options.Policies = append(options.Policies, demo.SamplePolicy)
	return nil
}

func (d *demoFlags) mount(running *service.Service, options service.Options) {
	if !d.on {
		return
	}
	running.Handler = demo.New(demo.Config{
		Site: d.site, API: running.Handler, URL: running.URL, Admin: client.NewAdmin(running.URL, options.AdminTokens[0]),
		Issuer: options.Issuer, Policies: options.Policies, OnlyOrigin: len(options.Origins) == 0, Notice: d.notice,
	})
	if d.notice != "" {
		fmt.Fprintln(options.Stderr, "faceveil:", d.notice)
	}
	fmt.Fprintln(options.Stderr, "faceveil: open the demo at", running.URL)
}
