ports:
  netconfig.managed:
    - template_name: salt://ports.jinja
    - turn: {{ pillar['turn'] }}
