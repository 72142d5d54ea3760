package napalm

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// configHelpers are the functions that hand the device's own configuration to a module that needs no device.
func configHelpers() []call.Func {
	source := call.Text("source").Or("running")
	family := call.Params{call.Text("parent_regex"), call.Text("child_regex"), source}
	merge := call.Params{source, call.Text("merge_config").Or(nil), call.Text("merge_path").Or(nil), netjob.SaltEnv()}
	diff := call.Params{call.Text("source1").Or("candidate"), call.Text("candidate_path").Or(nil), call.Text("source2").Or("running"), call.Text("running_path").Or(nil)}
	whole, initial := map[string]string{"source": "config"}, map[string]string{"source": "initial_config"}
	both := map[string]string{"source1": "candidate_config", "source2": "running_config"}
	return []call.Func{
		helper("config_find_lines", "ciscoconfparse.find_lines", call.Params{call.Text("regex"), source}, whole),
		helper("config_lines_w_child", "ciscoconfparse.find_lines_w_child", family, whole),
		helper("config_lines_wo_child", "ciscoconfparse.find_lines_wo_child", family, whole),
		helper("config_filter_lines", "ciscoconfparse.filter_lines", family, whole),
		helper("config_tree", "iosconfig.tree", call.Params{source, call.Flag("with_tags", false)}, whole),
		helper("config_merge_tree", "iosconfig.merge_tree", merge, initial),
		helper("config_merge_text", "iosconfig.merge_text", merge, initial),
		helper("config_merge_diff", "iosconfig.merge_diff", merge, initial),
		helper("config_diff_tree", "iosconfig.diff_tree", diff, both),
		helper("config_diff_text", "iosconfig.diff_text", diff, both),
	}
}

// helper passes its arguments on to target. A parameter in sources names one of
// the device's configurations, whose text goes under the keyword given there.
func helper(name, target string, params call.Params, sources map[string]string) call.Func {
	return call.Func{
		Name: "napalm." + name, Doc: "Run " + target + " on the device's configuration.", Params: params,
		Supports: drivers.Supports[drivers.ConfigGetter],
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			keywords := value.NewDict(len(params))
			for _, p := range params {
				keyword, isSource := sources[p.Name]
				if !isSource {
					keywords.Set(p.Name, a.Value(p.Name))
					continue
				}
				config, err := netjob.ReadConfig(ctx, j, a.Text(p.Name))
				if err != nil {
					return nil, err
				}
				keywords.Set(keyword, config)
			}
			return j.Call(ctx, target, nil, keywords)
		},
	}
}
