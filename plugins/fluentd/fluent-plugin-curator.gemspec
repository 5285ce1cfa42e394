Gem::Specification.new do |spec|
  spec.name = "fluent-plugin-curator"
  spec.version = "0.2.0"
  spec.summary = "Fluentd output and filter for Curator: lineage and logs, joined"
  spec.authors = ["The Curator project"]
  spec.files = Dir["README.md", "lib/**/*.rb", base: __dir__]
  spec.required_ruby_version = ">= 2.7"
  spec.add_runtime_dependency "fluentd", ">= 1.15", "< 2"
end
