# frozen_string_literal: true

module CuratorProv
  # Classifies each record as one of these kinds:
  #
  #   :provenance  a provenance line, or a piece of one
  #   :mixed       holds the marker, and something else that a reader may need
  #   :linked      logged inside an activity, or possibly part of such an event
  #   :other
  #
  # A later piece of a split line, or a line of a stack trace, has no marker or link of its own.
  # It is classified by the previous record from the same source.
  class Classifier
    FORWARDED = {
      "all" => nil,
      "linked" => %i[provenance mixed linked],
      "provenance" => %i[provenance mixed]
    }.freeze

    MESSAGE_KEYS = %w[message msg log event body MESSAGE @message short_message fields.message _raw].freeze
    LEVEL_KEYS = %w[levelname level severity severity_text log.level lvl level_name @level
                    loglevel log_level logLevel].freeze
    SOURCE_KEYS = %w[host hostname container_id stream source path file tailed_path].freeze
    MAX_SOURCES = 10_000
    # Docker splits lines at 16 KiB. It replaces a character that it splits, which adds a few bytes.
    DOCKER_PIECE_BYTES = (16_384...16_400).freeze

    MARKER = "@prov: "
    LINE = /\G@prov: +(?:[\w.-]+=[^ ]* +){0,32}(?:\{|document )/.freeze
    LINK = /\[prov=|prov_activity\\?"?[:=] ?(?!null|None| )/.freeze
    ANYWHERE = /(?<marker>@prov: )|\[prov=|prov_activity" ?=> ?"/.freeze
    # The prefix that a container runtime adds, which remains if the shipper has not parsed it.
    RUNTIME = /\A(?:\d{4}-\S{14,36} (?<stream>stdout|stderr) (?<tag>[PF]) |(?<docker>\{"log":"))/.freeze
    HEADER = /\A\{|\A(?!\s).{0,40}(?:\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b)/.freeze

    Before = Struct.new(:kind, :was_piece, :piece_id)

    def initialize
      @before = {}
      @lock = Mutex.new
    end

    def forwards?(choice, tag, record)
      kinds = FORWARDED.fetch(choice)
      kinds.nil? || kinds.include?(kind_of(tag, record))
    end

    def kind_of(tag, record)
      record = { "message" => record } unless record.is_a?(Hash)
      whole = record.values_at(*MESSAGE_KEYS).find { |value| value.is_a?(String) }.to_s.b
      runtime = RUNTIME.match(whole)
      text = runtime ? runtime.post_match : whole
      is_piece = piece?(record, text, runtime)
      source = source_of(tag, record, runtime)
      @lock.synchronize do
        before = @before.delete(source)
        # Forget a split line whose remaining pieces never arrived.
        before = nil if before&.was_piece && before.piece_id != record["partial_id"]
        kind = decide(record, text, is_piece, before)
        @before[source] = Before.new(kind, is_piece, record["partial_id"]) if is_piece || kind == :linked
        @before.shift if @before.size > MAX_SOURCES
        kind
      end
    end

    private

    def decide(record, text, is_piece, before)
      return before.kind if before&.was_piece

      is_structured = LEVEL_KEYS.any? { |key| record.key?(key) }
      if (marker = text.index(MARKER))
        provenance?(text, marker, is_structured) ? :provenance : :mixed
      # The server knows more shapes of record, so one with no usual message is searched whole.
      elsif text.empty? && (found = ANYWHERE.match(record.to_s.b))
        found[:marker] ? :mixed : :linked
      # The link comes at the end of a line, so assume that a first piece is linked.
      elsif is_piece || record["prov_activity"] || LINK.match?(text)
        :linked
      else
        before && !is_structured && !HEADER.match?(text) ? :linked : :other
      end
    end

    def provenance?(text, marker, is_structured)
      LINE.match?(text, marker) && (marker.zero? || !is_structured) && !text.chomp.include?("\n")
    end

    def piece?(record, text, runtime)
      return runtime[:tag] == "P" if runtime && runtime[:tag]
      return text.bytesize > DOCKER_PIECE_BYTES.begin && !text.include?('\n","stream"') if runtime
      return record["partial_last"] == "false" if record.key?("partial_last")

      mark = record["logtag"] || record["_p"]
      return mark == "P" if mark

      record.key?("stream") && DOCKER_PIECE_BYTES.cover?(text.bytesize) && !text.end_with?("\n")
    end

    def source_of(tag, record, runtime)
      file = record["log"]["file"] if record["log"].is_a?(Hash) # Logstash's ECS field
      [tag, runtime && runtime[:stream], file, *record.values_at(*SOURCE_KEYS)].hash
    end
  end
end
