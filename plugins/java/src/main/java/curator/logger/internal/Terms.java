package curator.logger.internal;

import java.util.Set;

/** The PROV terms and reserved attributes that Curator gives a meaning to. */
public final class Terms {
  public static final String LABEL = "prov:label";
  public static final String TYPE = "prov:type";
  public static final String TIME = "prov:time";
  public static final String START_TIME = "prov:startTime";
  public static final String END_TIME = "prov:endTime";

  public static final String STATUS = "curator:status";
  public static final String EXCEPTION_TYPE = "curator:exception_type";
  public static final String EXCEPTION_TEXT = "curator:exception_text";
  public static final String TRACEBACK = "curator:traceback";
  public static final String RAISED_IN = "curator:raised_in";
  public static final String PARENT = "curator:parent";
  public static final String SERVICE = "curator:service";
  public static final String HOST = "curator:host";
  public static final String VERSION = "curator:version";
  public static final String SIZE = "curator:size";
  public static final String UNREADABLE = "curator:unreadable";
  public static final String CHECKPOINT = "curator:checkpoint";
  public static final String INFERRED = "curator:inferred";
  public static final String KEY = "curator:key";

  /** PROV's formal arguments that take one time. */
  public static final Set<String> TIME_ARGUMENTS = Set.of(TIME, START_TIME, END_TIME);

  /** PROV's formal arguments that take the id of another record. */
  public static final Set<String> ID_ARGUMENTS =
      Set.of(
          """
          prov:activity prov:agent prov:alternate1 prov:alternate2 prov:bundle prov:collection
          prov:delegate prov:ender prov:entity prov:generalEntity prov:generatedEntity
          prov:generation prov:influencee prov:influencer prov:informant prov:informed prov:plan
          prov:responsible prov:specificEntity prov:starter prov:trigger prov:usage prov:usedEntity
          """
              .split("\\s+"));

  private Terms() {}

  /** Returns whether answers depend on the attribute, which never holds the application's text. */
  public static boolean isFixed(String name) {
    return name.equals(STATUS) || TIME_ARGUMENTS.contains(name);
  }
}
