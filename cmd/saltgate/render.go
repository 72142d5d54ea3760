package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"saltgate/internal/value"
	"saltgate/proxy"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/render"
	"saltgate/proxy/roster"
	"saltgate/proxy/state"
)

type renderFlags struct {
	place
	out                    outputFlags
	grainsFile, pillarFile string
	fileRoot, pillarRoot   string
}

func newRenderCommand() *cobra.Command {
	var f renderFlags
	cmd := &cobra.Command{
		Use:   "render WHAT [NAME=VALUE...]",
		Short: "Show what a template or SLS gives for one device, offline",
		Long: "Render WHAT, which is a file, a salt:// URL or the name of an SLS, without a master or a device. The grains are the\n" +
			"minion's last ones and the pillar is compiled from pillar_roots, unless flags give them. NAME=VALUE sets a variable.\n" +
			"A function that needs the device, such as net.arp, returns result: False.",
		Example: "  saltgate render --id sw1 salt://ntp/eos.j2\n  saltgate render ntp.sls --grains grains.yaml --pillar pillar.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.run(cmd.Context(), args[0], minion.ParseWords("", args[1:]))
			if err != nil && regexp.MustCompile(`No matching sls|TemplateNotFound|in saltenv`).MatchString(err.Error()) {
				return fmt.Errorf("%w; check the name, or give the state tree's top folder with --file-root", err)
			}
			return err
		},
	}
	f.addDirFlag(cmd)
	f.out.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.id, "id", "local", "the minion's `id`")
	flags.StringVar(&f.grainsFile, "grains", "", "a YAML or JSON `file` of grains")
	flags.StringVar(&f.pillarFile, "pillar", "", "a YAML or JSON `file` that is the whole pillar")
	flags.StringVar(&f.fileRoot, "file-root", "", "the state tree's `folder` (default file_roots, or the folder of the file WHAT)")
	flags.StringVar(&f.pillarRoot, "pillar-root", "", "the pillar tree's `folder` (default pillar_roots)")
	return cmd
}

func (f *renderFlags) run(ctx context.Context, what string, variables minion.Call) error {
	if len(variables.Positional) > 0 {
		return errors.New("give variables as NAME=VALUE, and the minion with --id")
	}
	site, template, err := f.open(what)
	if err != nil {
		return err
	}
	grains, pillar, err := f.data(ctx, site)
	if err != nil {
		return err
	}
	ctx, j := site.Offline(ctx, f.id, grains, pillar)
	defer j.Cancel(nil)
	result, err := renderIn(ctx, j, what, template, variables.Keywords)
	if text, ok := result.(string); ok && err == nil {
		_, err = io.WriteString(f.out.cmd.OutOrStdout(), text)
		return err
	}
	if err != nil {
		return err
	}
	states, ok := result.(*value.Dict)
	if !ok || j.Retcode != 0 {
		return errors.New(strings.Join(state.Texts(state.ListOf(result)), "\n"))
	}
	return f.out.print(states, "yaml", false)
}

// open returns the site, and the template if what is a file.
func (f *renderFlags) open(what string) (*roster.Site, *render.Template, error) {
	roots := value.NewDict(0)
	for option, folder := range map[string]string{"file_roots": f.fileRoot, "pillar_roots": f.pillarRoot} {
		if folder != "" {
			roots.Set(option, value.DictOf("base", value.NewList(folder)))
		}
	}
	site, err := roster.Open(f.dir, roots, quiet)
	source, notAFile := os.ReadFile(what)
	if err != nil || notAFile != nil {
		return site, nil, err
	}
	path, _ := filepath.Abs(what)
	folders, _ := site.Roots()
	for _, folder := range folders {
		folder, _ = filepath.Abs(folder)
		if inside, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(inside) {
			return site, &render.Template{Source: string(source), Path: inside}, nil
		}
	}
	if len(folders) == 0 {
		roots.Set("file_roots", value.DictOf("base", value.NewList(filepath.Dir(path))))
		site, err = roster.Open(f.dir, roots, quiet)
	}
	return site, &render.Template{Source: string(source), Path: filepath.Base(path)}, err
}

func renderIn(ctx context.Context, j *call.Job, what string, template *render.Template, variables *value.Dict) (value.Value, error) {
	if template == nil && !strings.HasPrefix(what, "salt://") {
		return j.Call(ctx, "state.show_sls", []value.Value{strings.TrimSuffix(what, ".sls")}, variables)
	}
	if template == nil {
		fetched, err := render.Fetch(ctx, j, what, "")
		if err != nil {
			return nil, err
		}
		template = &fetched
	}
	template.Context = variables
	stem, isSLS := strings.CutSuffix(template.Path, ".sls")
	if !isSLS {
		return render.Text(ctx, j, *template)
	}
	template.SLS = strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", ".")
	data, err := render.Data(ctx, j, *template)
	return cmp.Or(data, value.Value(value.NewDict(0))), err
}

// data returns the minion's grains and pillar.
func (f *renderFlags) data(ctx context.Context, site *roster.Site) (grains, pillar *value.Dict, err error) {
	cfg := site.Config
	if _, missing := os.Stat(f.dir); missing == nil {
		if cfg, err = f.load(); err != nil {
			return nil, nil, err
		}
	}
	pool := proxy.NewPool(cfg.Saltgate, quiet)
	last, err := minion.New(pool, minion.Options{ID: f.id, Config: cfg})
	if err != nil {
		return nil, nil, err
	}
	given, err := readMapping(f.grainsFile)
	if err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(cfg.StateDir(f.id)); err != nil && f.grainsFile == "" {
		fmt.Fprintf(os.Stderr, "note: saltgate has not run %s here, so its device's grains are missing; name a minion with --id, or a file with --grains\n", f.id)
	}
	grains = last.Grains().Clone()
	grains.Update(given)
	if f.pillarFile != "" {
		pillar, err = readMapping(f.pillarFile)
		return grains, pillar, err
	}
	// Grains such as os come from the pillar, which may in turn depend on them.
	for range 2 {
		if pillar, err = site.Pillar(ctx, f.id, master.PillarRequest{Grains: grains}); err != nil {
			return nil, nil, err
		}
		spec, _ := minion.DeviceSpec(cfg, minion.ProxyMapping(cfg, pillar), pool.Platforms)
		static, _ := cfg.Opt("grains").(*value.Dict)
		for _, layer := range []*value.Dict{spec.Grains, static, given} {
			grains.Update(layer)
		}
	}
	return grains, pillar, minion.RenderErrors(pillar)
}

// readMapping reads a file that the user named, if any.
func readMapping(path string) (*value.Dict, error) {
	if _, err := os.Stat(path); path != "" && err != nil {
		return nil, err
	}
	return config.ReadFile(path)
}
