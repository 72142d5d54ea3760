package config

import "saltgate/internal/value"

// defaults returns Salt's values for the options that saltgate acts on, or
// that trees commonly read.
func defaults() *value.Dict {
	list, dict := value.NewList, value.DictOf
	return dict(
		"__role", "minion", "__cli", "salt-proxy",

		"root_dir", "/", "user", "root", "default_include", "proxy.d/*.conf",
		"pki_dir", "/etc/salt/pki/proxy", "cachedir", "/var/cache/salt/proxy", "sock_dir", "/var/run/salt/proxy",
		"append_minionid_config_dirs", list("cachedir", "pidfile", "default_include", "extension_modules"),
		"log_file", "/var/log/salt/proxy", "log_level", "warning", "log_level_logfile", nil,

		"master", "salt", "master_port", 4506, "master_type", "str", "random_master", false, "master_finger", "",
		"transport", "zeromq", "zmq_filtering", false, "source_address", "", "ipv6", nil,
		"keysize", 2048, "key_type", "rsa", "hash_type", "sha256",
		"encryption_algorithm", "OAEP-SHA1", "signing_algorithm", "PKCS1v15-SHA1", "symmetric_algorithm", "aes-192-cbc-hmac-sha256",
		"verify_master_pubkey_sign", false, "always_verify_signature", false, "master_sign_key_name", "master_sign",
		"sign_pub_messages", false, "minion_sign_messages", false,
		"acceptance_wait_time", 10, "acceptance_wait_time_max", 0, "rejected_retry", false, "random_startup_delay", 0,
		"auth_timeout", 5, "request_channel_timeout", 60, "request_channel_tries", 3, "max_event_size", 1<<20,

		"file_client", "remote", "saltenv", nil, "lock_saltenv", false, "pillarenv", nil, "pillarenv_from_saltenv", false,
		"pillar_source_merging_strategy", "smart", "pillar_merge_lists", false, "pillar_raise_on_missing", false,
		"renderer", "jinja|yaml", "renderer_whitelist", list(), "renderer_blacklist", list(),
		"state_top", "top.sls", "state_top_saltenv", nil, "top_file_merging_strategy", "merge", "env_order", list(),
		"default_top", "base", "master_tops_first", false,
		"test", false, "failhard", false, "state_auto_order", true, "state_events", false, "state_queue", false,
		"state_aggregate", false, "state_verbose", true, "state_output", "full", "disabled_requisites", list(),
		"global_state_conditions", nil, "startup_states", "", "sls_list", list(), "top_file", "",

		"grains", dict(), "grains_deep_merge", false, "grains_blacklist", list(), "grains_refresh_every", 0,
		"disable_modules", list(), "whitelist_modules", list(), "multifunc_ordered", false, "multiprocessing", true,
		"enable_legacy_startup_events", true, "start_event_grains", list(),
		"schedule", dict(), "beacons", dict(), "loop_interval", 1,
		"mine_enabled", true, "mine_interval", 60, "mine_return_job", false,

		"proxy_always_alive", true, "proxy_keep_alive", true, "proxy_keep_alive_interval", 1, "proxy_mines_pillar", true,
		"proxy_merge_pillar_in_opts", false, "proxy_deep_merge_pillar_in_opts", false, "proxy_merge_pillar_in_opts_strategy", "smart",
	)
}
