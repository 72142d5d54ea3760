package proxy

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/proxy/config"
	"saltgate/proxy/master"
)

// linkOptions reads the options that concern the master link.
func linkOptions(cfg *config.Config, id string) master.Options {
	opts := master.Options{
		Failover:               cfg.Text("master_type") == "failover",
		Random:                 cfg.Flag("random_master") || cfg.Flag("master_shuffle"),
		SourceIP:               cfg.Text("source_address"),
		PKIDir:                 cfg.Path("pki_dir"),
		KeySize:                cfg.Int("keysize"),
		MasterFinger:           cfg.Text("master_finger"),
		HashType:               cfg.Text("hash_type"),
		VerifyMasterPubkeySign: cfg.Flag("verify_master_pubkey_sign"),
		AlwaysVerifySignature:  cfg.Flag("always_verify_signature"),
		MasterSignKeyName:      cfg.Text("master_sign_key_name"),
		SignPubMessages:        cfg.Flag("sign_pub_messages"),
		MinionSignMessages:     cfg.Flag("minion_sign_messages"),
		EncryptionAlgorithm:    cfg.Text("encryption_algorithm"),
		SigningAlgorithm:       cfg.Text("signing_algorithm"),
		Filtering:              cfg.Flag("zmq_filtering"),
		Connections:            cfg.Saltgate.MasterConnections,
		MaxPillars:             cfg.Saltgate.MaxPillars,
		RequestTimeout:         cfg.Seconds("request_channel_timeout"),
		RequestTries:           cfg.Int("request_channel_tries"),
		AuthTimeout:            cfg.Seconds("auth_timeout"),
		RetryWait:              cfg.Seconds("acceptance_wait_time"),
		MaxEventSize:           cfg.Int("max_event_size"),
	}
	for _, address := range cfg.Texts("master") {
		if _, _, err := net.SplitHostPort(address); err != nil {
			address = net.JoinHostPort(strings.Trim(address, "[]"), cfg.Text("master_port"))
		}
		opts.Masters = append(opts.Masters, address)
	}
	// As in Salt, the usual port stands for whichever the master names.
	if port := cfg.Int("publish_port"); port != 4505 {
		opts.PublishPort = port
	}
	if slices.Contains(cfg.Texts("append_minionid_config_dirs"), "pki_dir") {
		opts.PKIDir = filepath.Join(opts.PKIDir, id)
	}
	return opts
}

// keyDir returns the folder of a member's own key pair, or "" if it shares the control proxy's.
func keyDir(control, member *config.Config, id string) string {
	dir := member.Path("pki_dir")
	if _, err := os.Stat(filepath.Join(dir, id, "minion.pem")); err == nil {
		return filepath.Join(dir, id)
	}
	if dir != control.Path("pki_dir") {
		return dir
	}
	return ""
}
