# frozen_string_literal: true

require "fluent/plugin/filter"
require_relative "../../curator_prov/classifier"

module Fluent
  module Plugin
    class CuratorFilter < Filter
      Fluent::Plugin.register_filter("curator", self)

      desc "keep: pass only provenance lines. drop: pass all else. mark: pass all, and mark them"
      config_param :action, :enum, list: %i[keep drop mark]
      desc "The field that mark sets to true"
      config_param :mark_key, :string, default: "provenance"

      def configure(conf)
        super
        @classifier = CuratorProv::Classifier.new
      end

      def filter(tag, _time, record)
        return (record if @classifier.forwards?("provenance", tag, record)) if @action == :keep
        return record unless @classifier.kind_of(tag, record) == :provenance

        record.merge(@mark_key => true) if @action == :mark
      end
    end
  end
end
