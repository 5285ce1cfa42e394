Gem::Specification.new do |spec|
  spec.name = "logstash-output-curator"
  spec.version = "0.2.0"
  spec.summary = "Logstash output for Curator: lineage and logs, joined"
  spec.authors = ["The Curator project"]
  # lib/curator_prov links to the fluentd gem's, and ** does not follow a link.
  # Logstash reads the gemspec of an installed gem to tell that it is a plugin.
  spec.files = Dir["*.gemspec", "README.md", "lib/logstash/**/*.rb", "lib/curator_prov/*.rb", base: __dir__]
  spec.metadata = { "logstash_plugin" => "true", "logstash_group" => "output" }
  spec.required_ruby_version = ">= 2.5"
  spec.add_runtime_dependency "logstash-core-plugin-api", "~> 2.0"
  # Every output has a codec, though this one does not use it.
  spec.add_runtime_dependency "logstash-codec-plain", "~> 3.0"
end
