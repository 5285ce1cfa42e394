<configuration>
  <!-- Each test adds the appender that it reads. -->
  <root level="INFO"/>
</configuration>
