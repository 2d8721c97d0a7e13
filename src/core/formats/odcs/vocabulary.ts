import type { Vocabulary } from '../rule-book.js';

const words = (list: string): string[] => list.trim().split(/\s+/);

const ELEMENT = 'id name description businessName deprecated synonyms authoritativeDefinitions tags customProperties';

export const CONTRACT_KEYS: Vocabulary = {
  enforced: words('schema servers slaProperties slaDefaultElement'),
  descriptive: words(`version kind apiVersion id name tenant tags status dataProduct description domain context support
    price team roles authoritativeDefinitions customProperties contractCreatedTs`),
  misplaced: { keys: words('quality properties relationships'), home: 'an object of schema' },
};

export const OBJECT_KEYS: Vocabulary = {
  enforced: words('properties quality relationships physicalName'),
  descriptive: words(`${ELEMENT} logicalType physicalType dataGranularityDescription context`),
  misplaced: { keys: words('columns fields required primaryKey'), home: 'properties' },
};

export const PROPERTY_KEYS: Vocabulary = {
  enforced: words(`logicalType logicalTypeOptions physicalType physicalName required unique primaryKey enum quality
    relationships properties items map`),
  descriptive: words(`${ELEMENT} primaryKeyPosition semanticType partitioned partitionKeyPosition classification
    encryptedName transformSourceObjects transformLogic transformDescription examples criticalDataElement`),
  misplaced: {
    keys: words(`type minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format
      minItems maxItems uniqueItems minProperties maxProperties timezone defaultTimezone dimensions`),
    home: 'logicalType or logicalTypeOptions',
  },
};
